# The logic is in hack/. `task help` describes the targets.
# A target that takes CONTEXT=name ends its command with: {{with .CONTEXT}}-context {{shellQuote .}}{{end}}
version: "3"
silent: true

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
