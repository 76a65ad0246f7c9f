version: "2"

linters:
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    # Imports run one way: main → ui → flow → interview, state → spec → assets.
    depguard:
      rules:
        charm:
          files: ["$all", "!${config-path}/ui/**", "!${config-path}/*_test.go"]
          deny:
            - { pkg: github.com/charmbracelet, desc: only ui draws }
        flow:
          files: ["${config-path}/flow/**"]
          deny:
            - { pkg: flowgate/ui, desc: the coordinator knows no front end }
        interview:
          files: ["${config-path}/interview/**"]
          deny:
            - { pkg: flowgate/ui }
            - { pkg: flowgate/flow }
            - { pkg: flowgate/state }
        spec:
          files: ["${config-path}/spec/**"]
          deny:
            - { pkg: flowgate/ui }
            - { pkg: flowgate/flow }
            - { pkg: flowgate/interview }
            - { pkg: flowgate/state }
        state:
          files: ["${config-path}/state/**"]
          deny:
            - { pkg: flowgate/ui }
            - { pkg: flowgate/flow }
            - { pkg: flowgate/interview }
        assets:
          files: ["${config-path}/assets/**"]
          deny:
            - { pkg: flowgate/, desc: assets imports nothing of ours }
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
