from libucks_client.cli.main import main

main()
