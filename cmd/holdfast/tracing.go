package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"

	"holdfast/acd"
)

const (
	// spanDelay is how much of its spans a killed process loses. The SDK's own is 5 s.
	spanDelay = 500 * time.Millisecond
	// lastSpansTimeout keeps a dead collector from holding up a stop.
	lastSpansTimeout = 2 * time.Second
)

// openTracing never fails. The variables are often set for a whole cluster, and must not stop calls.
func (p *process) openTracing(options *acd.Options) {
	share, err := traceShare(os.Getenv)
	if err == nil && share > 0 {
		var provider *sdktrace.TracerProvider
		if provider, err = p.traceProvider(options.ID); err == nil {
			options.Tracing = acd.Tracing{Tracer: provider.Tracer("holdfast"), Share: share}
			p.closers = append(p.closers, func() error {
				ctx, cancel := context.WithTimeout(context.Background(), lastSpansTimeout)
				defer cancel()
				return provider.Shutdown(ctx)
			})
		}
	}
	if err != nil {
		p.log.Error("no traces will be sent", zap.Error(err))
	}
}

// traceShare reads the standard variables that the SDK leaves to its user, and returns the fraction of calls to trace.
func traceShare(env func(string) string) (float64, error) {
	word := func(name string) string { return strings.ToLower(strings.TrimSpace(env("OTEL_" + name))) }
	otlp := func(name string) string {
		return cmp.Or(word("EXPORTER_OTLP_TRACES_"+name), word("EXPORTER_OTLP_"+name))
	}
	if otlp("ENDPOINT") == "" || word("SDK_DISABLED") == "true" || word("TRACES_EXPORTER") == "none" {
		return 0, nil
	}
	if u, err := url.Parse(otlp("ENDPOINT")); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return 0, errors.New("write the OTLP endpoint as http://HOST:4318, or with https")
	}
	if otlp("PROTOCOL") == "grpc" {
		return 0, errors.New("OTLP is sent over HTTP only, so set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf")
	}
	switch sampler := word("TRACES_SAMPLER"); strings.TrimPrefix(sampler, "parentbased_") {
	case "", "always_on":
		return 1, nil
	case "always_off":
		return 0, nil
	case "traceidratio":
		share, err := strconv.ParseFloat(cmp.Or(word("TRACES_SAMPLER_ARG"), "1"), 64)
		if within := 0 <= share && share <= 1; err != nil || !within {
			return 0, errors.New("OTEL_TRACES_SAMPLER_ARG must be from 0 to 1")
		}
		return share, nil
	default:
		return 0, fmt.Errorf("OTEL_TRACES_SAMPLER: %q is not always_on, always_off or traceidratio", sampler)
	}
}

func (p *process) traceProvider(id string) (*sdktrace.TracerProvider, error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { p.log.Warn("spans are lost", zap.Error(err)) }))
	ctx := context.Background()
	source, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "holdfast"), attribute.String("service.version", version()), attribute.String("service.instance.id", id),
	), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	var batching []sdktrace.BatchSpanProcessorOption // With a full queue it drops spans, and never waits.
	if os.Getenv("OTEL_BSP_SCHEDULE_DELAY") == "" {
		batching = append(batching, sdktrace.WithBatchTimeout(spanDelay))
	}
	return sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter, batching...), sdktrace.WithResource(source),
		sdktrace.WithIDGenerator(acd.TraceIDs{}), sdktrace.WithSampler(sdktrace.AlwaysSample()),
	), nil
}
