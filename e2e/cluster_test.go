//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	jobManagers  = "flink-deployment-type=jobmanager"
	taskManagers = "flink-deployment-type=taskmanager"
)

func (a *app) pods(selector string) []corev1.Pod {
	a.t.Helper()
	var pods *corev1.PodList
	a.eventually("pods are listed", func() bool {
		var err error
		pods, err = client.CoreV1().Pods(a.namespace).List(context.Background(), metav1.ListOptions{LabelSelector: selector})
		return err == nil
	})
	return pods.Items
}

func (a *app) awaitPods(selector string, count int) (pods []corev1.Pod) {
	a.t.Helper()
	a.eventually("the pods of "+selector+" are as many as wanted", func() bool {
		pods = a.pods(selector)
		return len(pods) == count
	})
	return pods
}

// killPods gives them no time to shut down in good order, and returns when they are gone.
func (a *app) killPods(selector string) {
	a.t.Helper()
	victims := a.pods(selector)
	defer a.eventually("those pods are gone", func() bool {
		return !slices.ContainsFunc(a.pods(selector), func(pod corev1.Pod) bool {
			return slices.ContainsFunc(victims, func(victim corev1.Pod) bool { return victim.UID == pod.UID })
		})
	})
	a.eventually("pods are deleted", func() bool {
		return client.CoreV1().Pods(a.namespace).DeleteCollection(a.t.Context(),
			metav1.DeleteOptions{GracePeriodSeconds: new(int64(1))}, metav1.ListOptions{LabelSelector: selector}) == nil
	})
}

func (a *app) leftovers() []string {
	var left []string
	for _, kind := range []schema.GroupVersionResource{
		appsv1.SchemeGroupVersion.WithResource("deployments"), appsv1.SchemeGroupVersion.WithResource("controllerrevisions"),
		corev1.SchemeGroupVersion.WithResource("pods"), corev1.SchemeGroupVersion.WithResource("services"),
		corev1.SchemeGroupVersion.WithResource("configmaps"),
	} {
		list, err := resources.Resource(kind).Namespace(a.namespace).List(context.Background(), metav1.ListOptions{})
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
func ask[Reply any](a *app, service, path string) (reply Reply) {
	a.t.Helper()
	a.eventually("Service "+service+" leads to a JobManager", func() bool {
		body, err := client.CoreV1().Services(a.namespace).ProxyGet("http", service, "ui", path, nil).DoRaw(a.t.Context())
		return err == nil && json.Unmarshal(body, &reply) == nil
	})
	return reply
}

func (a *app) expectServes(service, jobID string) {
	a.t.Helper()
	type job struct{ ID, Status string }
	a.eventually("Service "+service+" leads to job "+jobID, func() bool {
		return slices.Contains(ask[struct{ Jobs []job }](a, service, "/jobs").Jobs, job{jobID, "RUNNING"})
	})
}

// highlyAvailable turns on Kubernetes HA, and gives the pods the rights that it takes.
func (a *app) highlyAvailable(key string) {
	a.t.Helper()
	ctx, named := a.t.Context(), metav1.ObjectMeta{Name: "flink"}
	_, err := client.CoreV1().ServiceAccounts(a.namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: named}, metav1.CreateOptions{})
	must(a.t, err)
	_, err = client.RbacV1().Roles(a.namespace).Create(ctx, &rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"*"}},
	}}, metav1.CreateOptions{})
	must(a.t, err)
	_, err = client.RbacV1().RoleBindings(a.namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: named.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: named.Name, Namespace: a.namespace}},
	}, metav1.CreateOptions{})
	must(a.t, err)

	a.spec.ServiceAccountName = named.Name
	a.spec.FlinkConfig[key] = "kubernetes"
	a.spec.FlinkConfig["high-availability.storageDir"] = "file:///data/ha"
}

func (a *app) dumpPods() {
	for _, pod := range a.pods("") {
		log, _ := client.CoreV1().Pods(a.namespace).GetLogs(pod.Name, &corev1.PodLogOptions{TailLines: new(int64(40))}).DoRaw(context.Background())
		a.t.Logf("pod %s is %s:\n%s", pod.Name, pod.Status.Phase, log)
	}
}
