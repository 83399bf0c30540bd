version: 2
project_name: oasis

before:
  hooks:
    - mkdir -p .cache/completions
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/oasis completion $shell > .cache/completions/oasis.$shell; done'

builds:
  - &build
    id: oasis
    binary: oasis
    main: ./cmd/oasis
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
  - <<: *build
    id: oasis-signer
    binary: oasis-signer
    main: ./cmd/oasis-signer

archives:
  - formats: [tar.gz]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - src: .cache/completions/*
        dst: completions
        strip_parent: true

changelog:
  disable: true
