# >>> libucks: starts indexing early, where `libucks install-hooks` has been run. Its --remove takes this out.
(python=$(git config --local libucks.python) && LIBUCKS_HOME=$(git config --local libucks.home) \
    nice -n 19 "$python" -P -m libucks_client.hint &) </dev/null >/dev/null 2>&1 || :
# <<< libucks
