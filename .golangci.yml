version: "2"
run:
  build-tags: [cu]
  timeout: 20m
linters:
  default: standard
  enable: [gocritic, lll, misspell, revive, unconvert]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: file-length-limit
          arguments: [{max: 500}]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
