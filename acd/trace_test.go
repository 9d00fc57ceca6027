package acd

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"

	"holdfast/routing"
)

func TestAShareOfCallsIsTracedInEveryVisit(t *testing.T) {
	tracing, picked := Tracing{Tracer: noop.Tracer{}, Share: 0.1}, 0
	for i := range 10_000 {
		channel := uuid.NewSHA1(uuid.Nil, []byte(strconv.Itoa(i))).String()
		first, traced := tracing.rootOf(channel, 1)
		second, tracedAgain := tracing.rootOf(channel, 2)
		require.Equal(t, traced, tracedAgain)
		require.Equal(t, first.TraceID(), second.TraceID())
		require.NotEqual(t, first.SpanID(), second.SpanID())
		picked += int(oneIf(traced))
	}
	require.InDelta(t, 1000, picked, 100)
	odd, _ := tracing.rootOf("not-a-uuid", 1)
	require.True(t, odd.IsValid())
}

func BenchmarkSpan(b *testing.B) {
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(tracetest.NewNoopExporter()), sdktrace.WithIDGenerator(TraceIDs{}))
	defer func() { require.NoError(b, provider.Shutdown(context.Background())) }()
	call := routing.Call{Channel: uuid.NewString(), Visit: 1, Queue: "help"}
	for name, tracing := range map[string]Tracing{"off": {}, "on": {Tracer: provider.Tracer(""), Share: 1}} {
		b.Run(name, func(b *testing.B) {
			t := &Tenant{service: &Service{Options: Options{Tracing: tracing}}}
			b.ReportAllocs()
			for b.Loop() {
				t.Span(call, "ring", time.Now(), "agent", "a", "result", "answered")
			}
		})
	}
}
