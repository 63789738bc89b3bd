"""What every other package uses: the answer, errors, files and the machine."""
