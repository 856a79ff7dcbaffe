//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"os/exec"
	"slices"
	"syscall"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func (s *site) pods(selector string) []corev1.Pod {
	s.t.Helper()
	var pods *corev1.PodList
	s.eventually("pods are listed", func() bool {
		var err error
		pods, err = client.CoreV1().Pods(s.namespace).List(context.Background(), metav1.ListOptions{LabelSelector: selector})
		return err == nil
	})
	return pods.Items
}

func (s *site) awaitPods(selector string, count int) (pods []corev1.Pod) {
	s.t.Helper()
	s.eventually("the pods of "+selector+" are as many as wanted", func() bool {
		pods = s.pods(selector)
		return len(pods) == count
	})
	return pods
}

// killPods gives them no time to shut down in good order, and returns when they are gone.
func (s *site) killPods(selector string) {
	s.t.Helper()
	victims := s.pods(selector)
	defer s.eventually("those pods are gone", func() bool {
		return !slices.ContainsFunc(s.pods(selector), func(pod corev1.Pod) bool {
			return slices.ContainsFunc(victims, func(victim corev1.Pod) bool { return victim.UID == pod.UID })
		})
	})
	s.eventually("pods are deleted", func() bool {
		return client.CoreV1().Pods(s.namespace).DeleteCollection(s.t.Context(),
			metav1.DeleteOptions{GracePeriodSeconds: new(int64(1))}, metav1.ListOptions{LabelSelector: selector}) == nil
	})
}

// killContainer ends the first process of a pod, which the kubelet then starts again in the same pod.
func (s *site) killContainer(pod corev1.Pod) {
	s.t.Helper()
	must(s.t, node.SignalContainer(s.t.Context(), pod.Status.ContainerStatuses[0].ContainerID, syscall.SIGKILL))
}

// leftovers passes over the record of a last state, which is meant to outlive its resource.
func (s *site) leftovers() []string {
	var left []string
	for _, kind := range []schema.GroupVersionResource{
		appsv1.SchemeGroupVersion.WithResource("deployments"), appsv1.SchemeGroupVersion.WithResource("controllerrevisions"),
		corev1.SchemeGroupVersion.WithResource("pods"), corev1.SchemeGroupVersion.WithResource("services"),
		corev1.SchemeGroupVersion.WithResource("configmaps"), networkingv1.SchemeGroupVersion.WithResource("ingresses"),
	} {
		list, err := resources.Resource(kind).Namespace(s.namespace).List(context.Background(), metav1.ListOptions{LabelSelector: "sluice/role!=last-state"})
		if err != nil {
			return []string{err.Error()}
		}
		for _, item := range list.Items {
			left = append(left, kind.Resource+"/"+item.GetName())
		}
	}
	return slices.DeleteFunc(left, func(name string) bool { return name == "configmaps/kube-root-ca.crt" })
}

// ask calls Flink through a Service, as a user would, once that has a ready pod behind it.
func ask[Reply any](s *site, service, path string) (reply Reply) {
	s.t.Helper()
	s.eventually("Service "+service+" leads to a JobManager", func() bool {
		body, err := client.CoreV1().Services(s.namespace).ProxyGet("http", service, "8081", path, nil).DoRaw(s.t.Context())
		return err == nil && json.Unmarshal(body, &reply) == nil
	})
	return reply
}

func (s *site) expectServes(service, jobID string) {
	s.t.Helper()
	type job struct{ ID, Status string }
	s.eventually("Service "+service+" leads to job "+jobID, func() bool {
		return slices.Contains(ask[struct{ Jobs []job }](s, service, "/jobs").Jobs, job{jobID, "RUNNING"})
	})
}

// createAccount returns the name of a ServiceAccount that has these rights and no others.
func (s *site) createAccount(rules ...rbacv1.PolicyRule) string {
	s.t.Helper()
	ctx, named := s.t.Context(), metav1.ObjectMeta{Name: "flink"}
	_, err := client.CoreV1().ServiceAccounts(s.namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: named}, metav1.CreateOptions{})
	must(s.t, err)
	_, err = client.RbacV1().Roles(s.namespace).Create(ctx, &rbacv1.Role{ObjectMeta: named, Rules: rules}, metav1.CreateOptions{})
	must(s.t, err)
	_, err = client.RbacV1().RoleBindings(s.namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: named.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: named.Name, Namespace: s.namespace}},
	}, metav1.CreateOptions{})
	must(s.t, err)
	return named.Name
}

func (s *site) dumpPods() {
	for _, pod := range s.pods("") {
		log, _ := client.CoreV1().Pods(s.namespace).GetLogs(pod.Name, &corev1.PodLogOptions{TailLines: new(int64(40))}).DoRaw(context.Background())
		s.t.Logf("pod %s is %s:\n%s", pod.Name, pod.Status.Phase, log)
	}
}

// kubectl runs in the site's namespace. It also works while a test is being cleaned up.
func (s *site) kubectl(args ...string) string {
	s.t.Helper()
	kubectl, err := theLab.Program(context.Background(), "kubectl")
	must(s.t, err)
	output, err := exec.Command(kubectl, append(args, "--kubeconfig", node.Kubeconfig(), "--namespace", s.namespace)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("kubectl %s: %v\n%s", args[0], err, output)
	}
	return string(output)
}
