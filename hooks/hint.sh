# >>> libucks: starts indexing early. `libucks install-hooks --remove` takes this out.
(env LIBUCKS_HOME=@HOME@ nice -n 19 @PYTHON@ -P -m libucks_client.hint </dev/null >/dev/null 2>&1 &) || :
# <<< libucks
