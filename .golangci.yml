version: "2"

run:
  build-tags: [integration, e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    # No comment is written only to satisfy a linter.
    presets: [comments, std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way. A package name ending in $ is exact; any other is a prefix.
    depguard:
      rules:
        leaves:
          files: ["${config-path}/internal/model/**", "${config-path}/events/**", "${config-path}/internal/envelope/**", "${config-path}/flinkclient/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/internal/envelope$
          deny:
            - pkg: github.com/sluice-operator/sluice/
              desc: the model and the two libraries depend on nothing else in the module but the envelope
        pure-functions:
          files: ["${config-path}/functions/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/internal/model$
            - github.com/sluice-operator/sluice/functions/internal/
            - net/url$
          deny:
            - pkg: github.com/sluice-operator/sluice/
              desc: phase functions see only the model
            - pkg: os
              desc: phase functions do no I/O
            - pkg: net
              desc: phase functions do no I/O
            - pkg: syscall
              desc: phase functions do no I/O
        below-the-engine:
          files: ["${config-path}/internal/render/**", "${config-path}/internal/dialects/**", "${config-path}/store/**", "${config-path}/k8swatch/**"]
          deny:
            - pkg: github.com/sluice-operator/sluice/dispatcher
              desc: the dispatcher imports this package, not the reverse
            - pkg: github.com/sluice-operator/sluice/functions
              desc: only the dispatcher calls phase functions
        no-named-dialect:
          files: ["${config-path}/dispatcher/**", "${config-path}/functions/**", "!$test"]
          deny:
            - pkg: github.com/sluice-operator/sluice/internal/dialects/
              desc: the engine names no dialect
        no-controller-runtime:
          files: ["$all", "!$test", "!${config-path}/integration/**"]
          deny:
            - pkg: sigs.k8s.io/controller-runtime
              desc: it is for tests only; its manager would replace the bus

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sluice-operator/sluice]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
