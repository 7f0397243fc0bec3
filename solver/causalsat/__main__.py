from causalsat.cli import main

raise SystemExit(main())
