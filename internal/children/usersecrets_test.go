package children

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/render"
)

func TestSinceWhenAPodHasTheValuesOfItsSecrets(t *testing.T) {
	now := time.Unix(1000, 0)
	running := func(second int64) corev1.ContainerState {
		return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Unix(second, 0)}}
	}
	crashed := func(start, end int64) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: metav1.Unix(start, 0), FinishedAt: metav1.Unix(end, 0)}}
	}
	for name, c := range map[string]struct {
		flink, other corev1.ContainerStatus
		want         time.Time
	}{
		"a sidecar runs while Flink waits":  {other: corev1.ContainerStatus{State: running(10)}},
		"Flink has started after a sidecar": {corev1.ContainerStatus{State: running(20)}, corev1.ContainerStatus{State: running(10)}, time.Unix(20, 0)},
		"Flink has just crashed":            {flink: corev1.ContainerStatus{State: running(995), LastTerminationState: crashed(20, 990)}, want: time.Unix(20, 0)},
		"Flink crashed long ago":            {flink: corev1.ContainerStatus{State: running(40), LastTerminationState: crashed(20, 30)}, want: time.Unix(40, 0)},
		"another container keeps crashing":  {other: corev1.ContainerStatus{LastTerminationState: crashed(980, 990)}, want: time.Unix(980, 0)},
	} {
		pod := runningPod(render.RoleJobManager, "jm", "")
		c.flink.Name, pod.Annotations[render.SecretAnnotation] = "flink", "settings"
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{c.flink, c.other}
		for _, secret := range []string{"settings", "db"} {
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}})
		}
		set := Set{pods: []*corev1.Pod{pod}}
		uses := set.ClusterSecrets(firstCluster, now)
		if len(uses) != 1 || uses[0].Name != "db" || !uses[0].Since.Equal(c.want) || !set.JobManagerStart(firstCluster, now).Equal(c.want) {
			t.Errorf("%s: got %v", name, uses)
		}
	}
}
