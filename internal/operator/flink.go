package operator

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/sluice-operator/sluice/flinkclient"
)

// FlinkAccess returns a client for the JobManager in a pod. It never goes by a
// Service, which could lead a call that comes late to another JobManager.
type FlinkAccess func(pod *corev1.Pod, port int) *flinkclient.Client

// Direct reaches pods at their own addresses, as only a process in the cluster can.
func Direct() FlinkAccess {
	client := &http.Client{Transport: &http.Transport{IdleConnTimeout: time.Minute}}
	return func(pod *corev1.Pod, port int) *flinkclient.Client {
		return flinkclient.New("http://"+net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port)), client)
	}
}

// Proxied reaches pods through the API server.
func Proxied(config *rest.Config) (FlinkAccess, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	return func(pod *corev1.Pod, port int) *flinkclient.Client {
		proxy := server.JoinPath("api/v1/namespaces", pod.Namespace, "pods", fmt.Sprintf("%s:%d", pod.Name, port), "proxy")
		return flinkclient.New(proxy.String(), client)
	}, nil
}
