//go:build real

package deploy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// startAPIServer returns the kubectl flags for an empty cluster that has no machines.
func startAPIServer(t *testing.T) []string {
	dir, token := t.TempDir(), rand.Text()
	write := func(name string, content []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	keyFile := write("accounts.key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))

	kubectl, clients, peers, port := tool(t, "kubectl"), "http://"+testserver.FreeAddr(t), "http://"+testserver.FreeAddr(t), testserver.FreePort(t)
	etcd := testserver.NewProcess(t, "etcd", tool(t, "etcd"), "--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	server := testserver.NewProcess(t, "kube-apiserver", tool(t, "kube-apiserver"), "--etcd-servers="+clients,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", fmt.Sprint("--secure-port=", port),
		"--cert-dir="+dir, "--token-auth-file="+write("tokens", []byte(token+",test,test,system:masters\n")),
		"--service-account-issuer=test", "--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
		"--service-cluster-ip-range=10.96.0.0/24")
	etcd.Start()
	server.Start()
	// An empty kubeconfig keeps the test away from the developer's own cluster.
	flags := []string{
		"--kubeconfig=" + write("kubeconfig", nil), "--cache-dir=" + dir, fmt.Sprint("--server=https://127.0.0.1:", port),
		"--certificate-authority=" + filepath.Join(dir, "apiserver.crt"), "--token=" + token,
	}
	server.Await("it is ready", func() error { return exec.Command(kubectl, append(flags, "get", "--raw=/readyz")...).Run() })
	return flags
}

func TestKubernetesAcceptsTheManifests(t *testing.T) {
	flags := startAPIServer(t)
	kubectl := func(args string) string { return succeed(t, "kubectl", append(strings.Fields(args), flags...)...) }
	kubectl("apply -f kubernetes/namespace.yaml")
	// A pod that breaks the namespace's security standard is a warning here.
	kubectl("apply -k kubernetes --validate=strict --warnings-as-errors")
	require.Equal(t, "192.0.2.0/24", kubectl("get -n holdfast networkpolicy holdfast-esl -o jsonpath={..cidr}"))
	require.Len(t, strings.Fields(kubectl("get -n holdfast deployments,statefulsets -o jsonpath={..livenessProbe.httpGet.path}")), 3,
		"the shared patch reaches every role")
}
