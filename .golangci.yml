version: "2"
run:
  build-tags: [cu]
  timeout: 20m
linters:
  default: standard
  enable: [gocritic, misspell, unconvert]
