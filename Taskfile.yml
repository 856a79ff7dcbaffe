# The logic is in hack/. `task help` describes the targets.
version: "3"
silent: true

# hack is compiled as it compiles all else, so that they share a build cache.
env:
  CGO_ENABLED: "0"

tasks:
  default: go run -trimpath ./hack help
  help: go run -trimpath ./hack help
  build: go run -trimpath ./hack build
  image: go run -trimpath ./hack image {{with .IMAGE}}-image {{shellQuote .}}{{end}} {{with .ARCH}}-arch {{shellQuote .}}{{end}}
  image-push: go run -trimpath ./hack image-push {{with .IMAGE}}-image {{shellQuote .}}{{end}} {{with .ARCH}}-arch {{shellQuote .}}{{end}}
  dist: go run -trimpath ./hack dist {{with .VERSION}}-version {{shellQuote .}}{{end}} {{with .PLATFORMS}}-platforms {{shellQuote .}}{{end}}
  generate: go run -trimpath ./hack generate
  lint: go run -trimpath ./hack lint
  test: go run -trimpath ./hack test
  test-unit: go run -trimpath ./hack test-unit
  test-integration: go run -trimpath ./hack test-integration
  test-e2e: go run -trimpath ./hack test-e2e
  test-full: go run -trimpath ./hack test-full {{with .PARTS}}-parts {{shellQuote .}}{{end}}
  sim: go run -trimpath ./hack sim {{with .RUNS}}-runs {{shellQuote .}}{{end}}
  sim-guards: go run -trimpath ./hack sim-guards
  chaos: go run -trimpath ./hack chaos {{with .RUNS}}-runs {{shellQuote .}}{{end}}
  bench: go run -trimpath ./hack bench {{with .RUNS}}-runs {{shellQuote .}}{{end}} {{with .ROWS}}-rows {{shellQuote .}}{{end}} {{with .APACHE}}-apache {{shellQuote .}}{{end}} {{with .LYFT}}-lyft {{shellQuote .}}{{end}} {{with .SPOTIFY}}-spotify {{shellQuote .}}{{end}} {{with .SPOTIFY_CRD}}-spotify-crd {{shellQuote .}}{{end}}
  bench-fleet: go run -trimpath ./hack bench-fleet {{with .APACHE}}-apache {{shellQuote .}}{{end}} {{with .LYFT}}-lyft {{shellQuote .}}{{end}}
  bench-autoscaler: go run -trimpath ./hack bench-autoscaler {{with .ROWS}}-rows {{shellQuote .}}{{end}} {{with .APACHE}}-apache {{shellQuote .}}{{end}}
  demo: go run -trimpath ./hack demo {{with .CONTEXT}}-context {{shellQuote .}}{{end}}
  lab-up: go run -trimpath ./hack lab-up
  down: go run -trimpath ./hack down
