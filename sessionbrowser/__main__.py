from sessionbrowser.cli import main

main()
