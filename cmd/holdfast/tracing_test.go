package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheStandardVariablesSayWhichCallsAreTraced(t *testing.T) {
	const on = "EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 "
	for variables, want := range map[string]any{
		"":                         0.0,
		"TRACES_SAMPLER=always_on": 0.0,
		on:                         1.0,
		"EXPORTER_OTLP_TRACES_ENDPOINT=https://127.0.0.1/v1/traces":           1.0,
		on + "SDK_DISABLED=True":                                              0.0,
		on + "TRACES_EXPORTER=none":                                           0.0,
		on + "TRACES_SAMPLER=always_off":                                      0.0,
		on + "TRACES_SAMPLER=parentbased_traceidratio TRACES_SAMPLER_ARG=0.1": 0.1,
		on + "TRACES_SAMPLER=traceidratio TRACES_SAMPLER_ARG=10":              "from 0 to 1",
		on + "TRACES_SAMPLER=xray":                                            `"xray" is not`,
		on + "EXPORTER_OTLP_PROTOCOL=grpc":                                    "over HTTP only",
		"EXPORTER_OTLP_ENDPOINT=localhost:4318":                               "http://HOST:4318",
	} {
		env := map[string]string{}
		for _, variable := range strings.Fields(variables) {
			name, value, _ := strings.Cut(variable, "=")
			env["OTEL_"+name] = value
		}
		share, err := traceShare(func(name string) string { return env[name] })
		if words, refused := want.(string); refused {
			require.ErrorContains(t, err, words, variables)
		} else {
			require.NoError(t, err, variables)
			require.Equal(t, want, share, variables)
		}
	}
}
