# Arguments: how many words of the command come before the job's options, and the command.
trap 'exit 143' TERM
echo "Waiting for Sluice to give this JobManager a job."
while true; do
  # The pod's own order is good for one start: a second would go back to the state that the first began from.
  if [ -s /sluice/orders/own ] && mkdir /sluice/used/own 2>/dev/null; then
    order=own && break
  elif [ -s /sluice/orders/standing ]; then
    order=standing && break
  fi
  sleep 0.1
done
mapfile -t options </sluice/orders/$order
if [ -n "$SLUICE_LAUNCHER_CLASS" ]; then
  # Flink's scripts put this variable on the class path, and it has no other use on Kubernetes.
  export YARN_CONF_DIR=/sluice/used/classes${YARN_CONF_DIR:+:$YARN_CONF_DIR}
  mkdir -p /sluice/used/classes && printf %s "$SLUICE_LAUNCHER_CLASS" | base64 -d >/sluice/used/classes/SluiceLauncher.class
  unset SLUICE_LAUNCHER_CLASS
fi
before=$1
shift
exec "${@:1:before}" "${options[@]}" "${@:before+1}"
