package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/lab/servers"
)

const (
	// Patience bounds each wait. It is far above what any should take.
	Patience = 4 * time.Minute
	// Leisurely is the interval of the waits that are not part of what is measured.
	Leisurely = 200 * time.Millisecond
)

// Site is a namespace, and a folder that its pods can mount.
type Site struct {
	*Testbed
	Namespace, Folder string
	// Operator is the process that the last call of StartSluice or StartApache has started.
	Operator *servers.Process
	// CleanUps run last to first, before the namespace goes.
	CleanUps []func(context.Context) error
	logs     string
}

// NewSite keeps the logs of its processes and pods below the given folder, unless that is empty.
func (t *Testbed) NewSite(ctx context.Context, logs string) (*Site, error) {
	folder, err := os.MkdirTemp(t.Lab.Dir(), "bench-")
	if err != nil {
		return nil, err
	}
	named := metav1.ObjectMeta{GenerateName: "bench-"}
	namespace, err := t.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: named}, metav1.CreateOptions{})
	if err := errors.Join(err, os.Chmod(folder, 0o777)); err != nil {
		return nil, errors.Join(err, os.Remove(folder))
	}
	return &Site{Testbed: t, Namespace: namespace.Name, Folder: folder, logs: logs}, nil
}

// Path returns that of a file in the folder.
func (s *Site) Path(name string) string { return filepath.Join(s.Folder, name) }

// API returns the client for objects of the same kind in the namespace.
func (s *Site) API(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return s.Resources.Resource(resource).Namespace(s.Namespace)
}

// Await names what it has waited for if that takes longer than [Patience].
func Await(ctx context.Context, interval time.Duration, what string, holds wait.ConditionWithContextFunc) error {
	if err := wait.PollUntilContextTimeout(ctx, interval, Patience, true, holds); err != nil {
		return fmt.Errorf("waiting until %s: %w", what, err)
	}
	return nil
}

// Pods lists those of the namespace.
func (s *Site) Pods(ctx context.Context) ([]corev1.Pod, error) {
	list, err := s.Client.CoreV1().Pods(s.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// AwaitPods waits until there are no more than so many. It cuts short the grace of those that are going.
func (s *Site) AwaitPods(ctx context.Context, most int) error {
	return Await(ctx, Leisurely, "the other pods are gone", func(ctx context.Context) (bool, error) {
		pods, err := s.Pods(ctx)
		for _, pod := range pods {
			if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 1 {
				// It may be gone already. If the call fails otherwise, the next look repeats it.
				_ = s.Client.CoreV1().Pods(s.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(1))
			}
		}
		return len(pods) <= most, err
	})
}

// AdmitJobManager lets a JobManager in native mode start its TaskManagers.
func (s *Site) AdmitJobManager(ctx context.Context) error {
	_, err := s.Client.RbacV1().RoleBindings(s.Namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "flink"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: s.Namespace, Name: "default"}},
	}, metav1.CreateOptions{})
	return err
}

// SluiceArgs confines a command of Sluice's to the namespace.
func (s *Site) SluiceArgs(args ...string) []string {
	return slices.Concat(args, []string{"--kubeconfig", s.Node.Kubeconfig(), "--namespace", s.Namespace, "--flink-access=direct"})
}

// StartSluice runs it as one process, with the given flags.
func (s *Site) StartSluice(ctx context.Context, flags ...string) (err error) {
	s.Operator, err = s.Spawn(ctx, "sluice", nil, s.Sluice, append(s.SluiceArgs("run", "--data-dir", s.Path("sluice"), "--metrics-listen="), flags...)...)
	return err
}

// StartApache takes the path of a program that runs Apache's operator.
func (s *Site) StartApache(ctx context.Context, program string) error {
	config, err := lab.ConfigureApacheOperator(s.Folder, map[string]string{"kubernetes.operator.watched.namespaces": s.Namespace})
	if err == nil {
		s.Operator, err = s.Spawn(ctx, "apache", []string{"KUBECONFIG=" + s.Node.Kubeconfig(), config, lab.ApacheOperatorInCluster}, program)
	}
	return err
}

// Spawn runs a program in the node's network, as if in a pod, until the site is vacated.
func (s *Site) Spawn(ctx context.Context, name string, env []string, program string, args ...string) (*servers.Process, error) {
	cmd := s.Node.Command(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	process, err := servers.Start(cmd, s.Path(name+".log"))
	if err != nil {
		return nil, err
	}
	s.CleanUps = append(s.CleanUps, func(context.Context) error {
		var early error
		if !process.Running() && ctx.Err() == nil {
			early = fmt.Errorf("%s ended by itself:\n%s", name, process.Output())
		}
		process.Kill()
		return errors.Join(early, s.Keep(name+".log", []byte(process.Output())))
	})
	return process, nil
}

// Keep saves a file among the logs, if those are wanted.
func (s *Site) Keep(name string, content []byte) error {
	if s.logs == "" {
		return nil
	}
	folder := filepath.Join(s.logs, s.Namespace)
	return errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, name), content, 0o644))
}

// KeepPodLogs saves those of the pods that exist now.
func (s *Site) KeepPodLogs(ctx context.Context) error {
	if s.logs == "" {
		return nil
	}
	pods, err := s.Pods(ctx)
	for _, pod := range pods {
		if log, absent := s.Client.CoreV1().Pods(s.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx); absent == nil {
			err = errors.Join(err, s.Keep(pod.Name+".log", log))
		}
	}
	return err
}

// Vacate frees the machine for the next site.
func (s *Site) Vacate(ctx context.Context) error {
	err := s.KeepPodLogs(ctx)
	for _, cleanUp := range slices.Backward(s.CleanUps) {
		err = errors.Join(err, cleanUp(ctx))
	}
	return errors.Join(err,
		// The namespace's controller would begin only after 5 s.
		s.Client.AppsV1().Deployments(s.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}),
		s.Client.CoreV1().Namespaces().Delete(ctx, s.Namespace, metav1.DeleteOptions{}),
		s.AwaitPods(ctx, 0), os.RemoveAll(s.Folder))
}
