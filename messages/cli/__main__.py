from messages.cli import main

raise SystemExit(main())
