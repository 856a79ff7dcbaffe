# The Python layer: an interpreter that has PyFlink, under the names that people's manifests use.
prefix=$1

mkdir -p opt usr/bin usr/local/bin
cp -a "$prefix" opt/python
rm -rf opt/python/{include,share,conda-meta}
for name in usr/bin/python3 usr/local/bin/{python,python3}; do
  ln -s /opt/python/bin/python3 "$name"
done
