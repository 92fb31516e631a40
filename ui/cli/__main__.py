from talkak.ui.cli.main import main

main()
