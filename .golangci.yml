version: "2"

run:
  build-tags: [real, load]
  timeout: 15m

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, nolintlint, unconvert, wastedassign]
  settings:
    depguard:
      # Imports point inward.
      rules:
        routing:
          files: ["**/routing/*.go", "!$test"]
          deny:
            - {pkg: holdfast/, desc: routing imports none of ours}
            - {pkg: net, desc: routing does no I/O}
            - {pkg: os, desc: routing does no I/O}
        acd:
          files: ["**/acd/*.go", "!$test"]
          list-mode: lax
          allow: [holdfast/routing]
          deny:
            - {pkg: holdfast/, desc: acd imports only routing}
        edges:
          files: ["**/esl/*.go", "**/api/*.go", "**/gateway/*.go", "**/store/{redis,sqlite,kafka}/*.go", "!$test"]
          list-mode: lax
          allow: [holdfast/routing, holdfast/acd, holdfast/analytics, holdfast/assist, holdfast/api/console, holdfast/webhook, holdfast/callout, holdfast/chat, holdfast/knowledge, holdfast/plugin, holdfast/ticket, holdfast/internal/config, holdfast/store/internal]
          deny:
            - {pkg: holdfast/, desc: "the edges import acd and routing, and not each other"}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
