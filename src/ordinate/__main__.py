from ordinate._cli import main

main()
