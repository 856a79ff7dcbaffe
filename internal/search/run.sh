# The arguments are those of the Java program.
export SLUICE_SEARCH_ANSWER=${SLUICE_SEARCH_ANSWER:-/dev/termination-log}

# /dev/shm stays writable when the root file system is not.
for parent in /sluice/scratch "${TMPDIR:-/tmp}" /tmp /dev/shm; do
  scratch=$(mktemp -d "$parent/sluice-search.XXXXXX" 2>/dev/null) && break
done
if [ -z "$scratch" ] || ! printf %s "$SLUICE_SEARCH_CLASS" | base64 -d >"$scratch/StateSearch.class"; then
  echo '{"format":2,"problem":"the search cannot unpack its program: it needs base64, and room in /tmp or /dev/shm"}' >"$SLUICE_SEARCH_ANSWER"
  exit
fi

main=${SLUICE_MAIN:-StateSearch}
if [ -n "$SLUICE_MAIN_CLASS" ]; then
  printf %s "$SLUICE_MAIN_CLASS" | base64 -d >"$scratch/$main.class" || exit
fi

# The image's own script knows its Java, its options and its class path, whatever the version.
export TMPDIR=$scratch FLINK_HOME=${FLINK_HOME:-/opt/flink} _FLINK_HOME_DETERMINED=1
. "$FLINK_HOME/bin/config.sh" || exit
jars=$(constructFlinkClassPath) || exit

# The options are split into words, as Flink does it. Those that come last win.
set -f
if [ "$main" = Preflight ]; then
  jars=$jars:$FLINK_HOME/bin/bash-java-utils.jar
  # A JVM refuses some switches, such as two garbage collectors. The other options need the memory or the files of their own pod.
  for options in "$FLINK_ENV_JAVA_OPTS_JM" "$FLINK_ENV_JAVA_OPTS_TM"; do
    switches=$(printf '%s\n' $FLINK_ENV_JAVA_OPTS $options | grep '^-XX:[+-]')
    "$JAVA_RUN" $switches -Xmx32m -version >/dev/null 2>&1 || exec "$JAVA_RUN" $switches -Xmx32m -version
  done
fi
# The JobManager's properties may name a trust store or a proxy. Its other options are about its own heap and logs.
for option in $FLINK_ENV_JAVA_OPTS_JM; do
  case $option in -D*) FLINK_ENV_JAVA_OPTS="$FLINK_ENV_JAVA_OPTS $option" ;; esac
done
exec "$JAVA_RUN" $JVM_ARGS $FLINK_ENV_JAVA_OPTS -Xms16m ${SLUICE_HEAP:--Xmx192m} -Djava.io.tmpdir="$scratch" \
  -classpath "$jars:$INTERNAL_HADOOP_CLASSPATHS:$scratch" "$main" "$@"
