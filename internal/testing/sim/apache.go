package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

const (
	operatorKey = "kubernetes.operator."
	fallbackKey = operatorKey + "job.upgrade.last-state-fallback.enabled"
	jarURL      = "https://jars.example.com/ledger.jar"
	missingJar  = "https://jars.example.com/missing.jar"
)

// apacheOptions are what Apache's kinds can ask for beyond the fields of Lyft's, which stand for their like.
type apacheOptions struct {
	kind                  string
	standalone, lastState bool
	modeLeftOut           bool
	// byVertex gives the parallelism as an override, which takes slots that only a native cluster makes by itself.
	byVertex            bool
	restarts, redeploys int64
	// life tells the jobs of a resource from those of an earlier one, on a cluster that serves both.
	life int
}

func (m *manifest) chooseApacheOptions(w *world, kind string) {
	m.apacheOptions = apacheOptions{kind: kind, standalone: w.chance(0.5), lastState: w.chance(0.4)}
	m.byVertex = m.settings[schedulerKey] != "" && w.chance(0.4)
	m.DeploymentMode, m.ScaleMode, m.FallbackWithoutState, m.MaxCheckpointRestoreAgeSeconds = "", "", false, nil
	m.DeleteMode = pick(w, []string{"Savepoint", "ForceCancel"})
	m.modeLeftOut = !m.SavepointDisabled && w.chance(0.06)
	if kind == guestKind && m.refused() {
		delete(m.settings, claimKey) // It would be the session cluster's setting.
	}
	m.settings["high-availability.storageDir"], m.settings["taskmanager.numberOfTaskSlots"] = "file:/ha", "2"
	m.chooseSettings(w, []option{
		{0.6, operatorKey + "deployment.rollback.enabled", "true"},
		{0.2, operatorKey + "deployment.readiness.timeout", "30s"},
		{0.2, operatorKey + "job.restart.failed", "true"},
		{0.4, fallbackKey, "true"},
		{0.1, fallbackKey, "false"},
		{0.2, operatorKey + "jm-deployment.shutdown-ttl", "20s"},
		{0.25, operatorKey + "periodic.savepoint.interval", "20s"},
		{0.1, operatorKey + "periodic.checkpoint.interval", "0/30 * * * * ?"},
		{0.7, operatorKey + "savepoint.history.max.count", "1"},
		{0.7, operatorKey + "savepoint.dispose-on-delete", "true"},
		{0.4, operatorKey + "snapshot.resource.enabled", "false"},
		{0.5, operatorKey + "session.deletion.block-on-session-jobs", "false"},
	})
}

func (m manifest) encodeApache() json.RawMessage {
	job, own := m.job(), apache.Configuration{}
	if m.flaw == invalid {
		own["sluice.no-such-key"] = "true"
	}
	if m.onRecreate != "" {
		own[onRecreateKey] = m.onRecreate
	}
	if m.overlap {
		own[dialects.RolloutKey] = string(model.Overlap)
	}
	if m.byVertex && !m.standalone {
		job.Parallelism, own["pipeline.jobvertex-parallelism-overrides"] = 1, fmt.Sprintf("%s:%d", flink.VertexID, m.parallelism)
	}
	own[operatorKey+"job.savepoint-on-deletion"] = m.DeleteMode == "Savepoint"

	if m.kind == guestKind {
		if fallback, set := m.settings[fallbackKey]; set {
			own[fallbackKey] = fallback
		}
		if job.JarURI = jarURL; m.flaw == noImage {
			job.JarURI = missingJar
		}
		return encode(apache.SessionJobSpec{DeploymentName: hostName, Job: job, FlinkConfiguration: own, RestartNonce: &m.restarts})
	}
	spec := m.deployment(m.flaw == noImage)
	maps.Copy(spec.FlinkConfiguration, own)
	spec.Job, spec.RestartNonce = job, &m.restarts
	if m.kind == deploymentKind {
		return encode(spec)
	}
	return encode(apache.BlueGreenSpec{
		Template: apache.DeploymentTemplate{Spec: spec}, Ingress: &apache.IngressSpec{Template: "{{name}}.example.com"},
		Configuration: map[string]string{operatorKey + "bluegreen.abort.grace-period": "90s", operatorKey + "bluegreen.deployment-deletion.delay": "2s"},
	})
}

// jobArgs adds the life to the arguments of Apache's kinds.
func (m manifest) jobArgs() []string {
	if m.kind == lyftKind || m.kind == clusterKind {
		return m.args()
	}
	return append(m.args(), "--life", strconv.Itoa(m.life))
}

func (m manifest) job() *apache.JobSpec {
	job := &apache.JobSpec{
		JarURI: "local:///opt/flink/usrlib/ledger.jar", EntryClass: m.class(), Args: m.jobArgs(),
		Parallelism: m.parallelism, UpgradeMode: apache.Savepoint,
		InitialSavepointPath: m.SavepointPath, AllowNonRestoredState: &m.AllowNonRestoredState,
	}
	switch {
	case m.SavepointDisabled:
		job.UpgradeMode = apache.Stateless
	case m.modeLeftOut:
		job.UpgradeMode = ""
	case m.lastState:
		job.UpgradeMode = apache.LastState
	}
	if m.suspend {
		job.State = apache.Suspended
	}
	if m.request() != 0 {
		job.SavepointRedeployNonce = &m.redeploys
	}
	return job
}

func (m manifest) deployment(imageIsMissing bool) apache.DeploymentSpec {
	role := apache.RoleSpec{Resource: apache.Resource{Memory: "1g"}}
	spec := apache.DeploymentSpec{
		Image: "flink:1.20", FlinkVersion: "v1_20", ServiceAccount: "flink", FlinkConfiguration: apache.Configuration{}, JobManager: role, TaskManager: role,
	}
	for key, value := range m.settings {
		spec.FlinkConfiguration[key] = value
	}
	if m.standalone {
		spec.Mode = apache.Standalone
	}
	if imageIsMissing {
		spec.Image = missingImage
	}
	return spec
}

func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // Nothing here could fail to encode.
	return encoded
}

// jarServer implements effects.Jars.
type jarServer struct{ *world }

func (s jarServer) Open(_ context.Context, url string, _ map[string]string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("a jar")), s.call(false, func() error {
		switch {
		case url == missingJar:
			return fmt.Errorf("%w: 404", artifact.ErrRefused)
		case s.jarsAway > 0:
			return errors.New("503")
		default:
			return nil
		}
	})
}
