# >>> libucks: starts indexing early. `libucks install-hooks --remove` takes this out.
(env LIBUCKS_HOME=@HOME@ @PYTHON@ -P -m libucks_client.hint </dev/null >/dev/null 2>&1 &) || :
# <<< libucks
