//go:build integration

package integration

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-operator/sluice/internal/render"
)

func TestDeletedChildrenComeBack(t *testing.T) {
	s := newScene(t)
	s.start()
	a := s.deploy("ledger")
	cluster := a.name + "-" + a.get().Status.DeployHash

	a.awaitReturn(services, a.name)
	a.awaitReturn(services, cluster)
	a.awaitReturn(ingresses, a.name)
	a.checkRoute()

	a.awaitReturn(deployments, cluster+"-tm")
	s.eventually("the job is at work again", func() error {
		run := a.runs()[0]
		return errors.Join(below(len(run.Executions), 2), differs(run.Processing(), true))
	})
	a.awaitRun(1)

	a.upgrade()
	a.checkRoute()
	cluster = a.name + "-" + a.get().Status.DeployHash
	s.check("the children", differs(a.children(deployments, services, ingresses), []string{
		"deployments/" + cluster + "-jm", "deployments/" + cluster + "-tm", "services/ledger", "services/" + cluster, "ingresses/ledger",
	}))
}

func TestDeletedJobManagerComesBackUnderHA(t *testing.T) {
	s := newScene(t)
	s.start()
	a := s.deploy("ledger", `{"spec": {"flinkConfig": {"high-availability.type": "kubernetes", "high-availability.storageDir": "file:///ha"}}}`)
	s.eventually("there is a checkpoint", func() error { return below(len(a.runs()[0].Snapshots), 1) })

	a.awaitReturn(deployments, a.name+"-"+a.get().Status.DeployHash+"-jm")
	s.eventually("the job has resumed, once", func() error {
		runs := a.runs()
		last := runs[len(runs)-1]
		return errors.Join(differs(len(runs), 2), differs(last.Processing() && last.From != nil, true))
	})
	a.awaitReady()
	a.checkRoute()
}

// awaitReturn deletes a child, and waits for another of its name.
func (a application) awaitReturn(served schema.GroupVersionResource, name string) {
	a.Helper()
	client := shared.dynamic.Resource(served).Namespace(a.namespace)
	before, err := client.Get(a.Context(), name, metav1.GetOptions{})
	a.must(errors.Join(err, client.Delete(a.Context(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)})))
	a.eventually(served.Resource+"/"+name+" is back", func() error {
		now, err := client.Get(a.Context(), name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return differs(now.GetUID() == before.GetUID(), false)
	})
}

// checkRoute follows the Ingress and the stable Service to the JobManager of the deployed revision.
func (a application) checkRoute() {
	a.Helper()
	ingress, err := shared.client.NetworkingV1().Ingresses(a.namespace).Get(a.Context(), a.name, metav1.GetOptions{})
	a.must(err)
	rule := ingress.Spec.Rules[0]
	a.check("the host", differs(rule.Host, a.name+".example.com"))
	service, err := shared.client.CoreV1().Services(a.namespace).Get(a.Context(), rule.HTTP.Paths[0].Backend.Service.Name, metav1.GetOptions{})
	a.must(err)
	selected, err := shared.client.CoreV1().Pods(a.namespace).List(a.Context(), metav1.ListOptions{LabelSelector: labels.FormatLabels(service.Spec.Selector)})
	a.must(err)

	var reached []string
	for _, pod := range selected.Items {
		reached = append(reached, pod.Labels[render.RoleLabel]+" of "+pod.Labels[render.ClusterLabel])
	}
	a.check("the pods behind it", differs(reached, []string{render.RoleJobManager + " of " + a.get().Status.DeployHash}))
}
