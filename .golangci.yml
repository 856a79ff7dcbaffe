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
          files: ["${config-path}/internal/model/**", "${config-path}/events/**", "${config-path}/internal/envelope/**", "${config-path}/flinkclient/**", "${config-path}/internal/flinkconf/*.go", "!$test"]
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
            - github.com/sluice-operator/sluice/functions/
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
        # The layers of functions/internal, lowest first, are: engine, restore, autoscale, inspect, clusters, gate, snapshots, jobs, rollout, triggers, adopt, converge.
        engine:
          files: ["${config-path}/functions/internal/engine/**", "${config-path}/functions/internal/restore/**", "${config-path}/functions/internal/autoscale/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions, desc: the lowest layer knows only the model}
        inspect:
          files: ["${config-path}/functions/internal/inspect/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/functions/internal/engine
            - github.com/sluice-operator/sluice/functions/internal/restore
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions, desc: a layer imports only lower ones}
        clusters:
          files: ["${config-path}/functions/internal/clusters/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/functions/internal/engine
            - github.com/sluice-operator/sluice/functions/internal/restore
            - github.com/sluice-operator/sluice/functions/internal/inspect
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions, desc: a layer imports only lower ones}
        gate:
          files: ["${config-path}/functions/internal/gate/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/functions/internal/engine
            - github.com/sluice-operator/sluice/functions/internal/restore
            - github.com/sluice-operator/sluice/functions/internal/inspect
            - github.com/sluice-operator/sluice/functions/internal/clusters
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions, desc: a layer imports only lower ones}
        snapshots:
          files: ["${config-path}/functions/internal/snapshots/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/functions/internal/engine
            - github.com/sluice-operator/sluice/functions/internal/restore
            - github.com/sluice-operator/sluice/functions/internal/inspect
            - github.com/sluice-operator/sluice/functions/internal/clusters
            - github.com/sluice-operator/sluice/functions/internal/gate
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions, desc: a layer imports only lower ones}
        jobs:
          files: ["${config-path}/functions/internal/jobs/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions/internal/rollout, desc: a layer imports only lower ones}
            - {pkg: github.com/sluice-operator/sluice/functions/internal/triggers, desc: a layer imports only lower ones}
            - {pkg: github.com/sluice-operator/sluice/functions/internal/adopt, desc: a layer imports only lower ones}
            - {pkg: github.com/sluice-operator/sluice/functions/internal/converge, desc: a layer imports only lower ones}
        rollout:
          files: ["${config-path}/functions/internal/rollout/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions/internal/triggers, desc: a layer imports only lower ones}
            - {pkg: github.com/sluice-operator/sluice/functions/internal/adopt, desc: a layer imports only lower ones}
            - {pkg: github.com/sluice-operator/sluice/functions/internal/converge, desc: a layer imports only lower ones}
        triggers:
          files: ["${config-path}/functions/internal/triggers/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions/internal/adopt, desc: a layer imports only lower ones}
            - {pkg: github.com/sluice-operator/sluice/functions/internal/converge, desc: a layer imports only lower ones}
        adopt:
          files: ["${config-path}/functions/internal/adopt/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions/internal/converge, desc: a layer imports only lower ones}
        machines:
          files: ["${config-path}/functions/*/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/functions/internal/
          deny:
            - {pkg: github.com/sluice-operator/sluice/functions/, desc: no machine imports another and no layer imports a machine}
        # Those of the dispatcher are: resource, observe, effects, and the step itself.
        resource:
          files: ["${config-path}/dispatcher/resource/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sluice-operator/sluice/dispatcher, desc: a layer imports only lower ones}
        observe:
          files: ["${config-path}/dispatcher/observe/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/dispatcher/resource
          deny:
            - {pkg: github.com/sluice-operator/sluice/dispatcher, desc: a layer imports only lower ones}
        effects:
          files: ["${config-path}/dispatcher/effects/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sluice-operator/sluice/dispatcher/resource
            - github.com/sluice-operator/sluice/dispatcher/observe
          deny:
            - {pkg: github.com/sluice-operator/sluice/dispatcher, desc: a layer imports only lower ones}
        beside-the-step:
          files: ["${config-path}/dispatcher/consumer/**", "${config-path}/dispatcher/sink/**", "${config-path}/dispatcher/requests/**", "${config-path}/dispatcher/migration/**", "${config-path}/dispatcher/prune/**", "!$test"]
          deny:
            - {pkg: github.com/sluice-operator/sluice/dispatcher$, desc: these make no step}
            - {pkg: github.com/sluice-operator/sluice/dispatcher/effects, desc: only a step performs effects}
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
