"""`python -m aeroprog` is `aeroprog`."""

from aeroprog.cli import main

if __name__ == "__main__":
    main()
