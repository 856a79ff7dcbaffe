package operator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

func TestProxiedAddressesThePodBelowTheServersOwnPath(t *testing.T) {
	asked := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path + " " + r.Header.Get("Authorization")
		_, _ = fmt.Fprint(w, `{"jobs": []}`)
	}))
	defer server.Close()
	access, err := Proxied(&rest.Config{Host: server.URL + "/clusters/one", BearerToken: "token"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := access(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "jm"}}, 8081).Jobs(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got, want := <-asked, "/clusters/one/api/v1/namespaces/team/pods/jm:8081/proxy/jobs/overview Bearer token"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
