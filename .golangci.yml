version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      # These return an error that is kept already, so that a hint can be added to it.
      exclude-functions:
        - (*github.com/freshet-sql/freshet/sql.Error).WithHint
        - (*github.com/freshet-sql/freshet/sql.Error).Suggest
        - (*github.com/freshet-sql/freshet/planner/bind.statementBinder).warn
        - (*github.com/freshet-sql/freshet/internal/server/connector.Settings).Refuse
        - (*github.com/freshet-sql/freshet/internal/server/connector.Spec).fail
    misspell:
      ignore-rules:
        - mosquitto
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
