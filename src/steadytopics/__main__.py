from steadytopics.cli.main import main

main()
