# The logic is in hack/. `task help` describes the targets.
version: "3"
silent: true

vars:
  # For the targets that take CONTEXT=name or RUNS=n: end their command with {{.FLAGS}}.
  FLAGS: '{{if .CONTEXT}}-context {{shellQuote .CONTEXT}}{{end}} {{if .RUNS}}-runs {{shellQuote .RUNS}}{{end}}'

tasks:
  default: go run ./hack help
  help: go run ./hack help
  build: go run ./hack build
  generate: go run ./hack generate
  lint: go run ./hack lint
  test: go run ./hack test
  test-unit: go run ./hack test-unit
  test-integration: go run ./hack test-integration
  test-e2e: go run ./hack test-e2e
  lab-up: go run ./hack lab-up
  down: go run ./hack down
