package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"holdfast/assist"
	"holdfast/assist/endpoint"
)

// maxModelConcurrency is far above what one endpoint serves, and within one process's sockets.
const maxModelConcurrency = 1024

// modelSettings holds the flags of model help.
type modelSettings struct {
	assist.Options
	url, key string
}

func (m *modelSettings) bind(flags *pflag.FlagSet) {
	usual := assist.Defaults()
	flags.StringVar(&m.url, "model-url", "", "an OpenAI-compatible endpoint, such as http://127.0.0.1:8081/v1 (default: no model helps)")
	flags.StringVar(&m.Name, "model-name", "", "the model to ask for there")
	flags.StringVar(&m.key, "model-key", "", "the endpoint's API key; prefer HOLDFAST_MODEL_KEY")
	flags.IntVar(&m.Concurrency, "model-concurrency", usual.Concurrency, "calls to the model that the whole cluster may have in flight")
	flags.IntVar(&m.Context, "model-context", usual.Context, "tokens that one call may hold, its answer included")
	flags.IntVar(&m.MaxOutput, "model-max-output", usual.MaxOutput, "tokens that one answer may have")
	flags.DurationVar(&m.Timeout, "model-timeout", usual.Timeout, "how long one call to the model may take")
	flags.DurationVar(&m.Deadline, "model-deadline", usual.Deadline, "how long a job may take, with its wait; a reply has 10m at most")
	flags.Float64Var(&m.PromptPrice, "model-prompt-price", 0, "what a million prompt tokens cost")
	flags.Float64Var(&m.CompletionPrice, "model-completion-price", 0, "what a million completion tokens cost")
	flags.Int64Var(&m.DailyTokens, "model-daily-tokens", usual.DailyTokens, "tokens that each tenant may use in a day, or 0 for any number")
	flags.Float64Var(&m.DailyBudget, "model-daily-budget", 0, "what each tenant may spend in a day, at those prices (default: no limit but the tokens)")
}

func (m *modelSettings) check() error {
	least, most := min(m.PromptPrice, m.CompletionPrice, m.DailyBudget, float64(m.DailyTokens)), max(m.PromptPrice, m.CompletionPrice, m.DailyBudget)
	switch {
	case m.Name == "":
		return errors.New("--model-url needs --model-name")
	case m.Concurrency < 1 || m.Concurrency > maxModelConcurrency:
		return fmt.Errorf("--model-concurrency must be from 1 to %d", maxModelConcurrency)
	case m.MaxOutput < 1 || m.Context-m.MaxOutput < assist.LeastRoom:
		return fmt.Errorf("--model-max-output must be at least 1, and --model-context at least %d more", assist.LeastRoom)
	case m.Timeout <= 0 || m.Deadline <= 0:
		return errors.New("--model-timeout and --model-deadline must be above 0")
	case least < 0 || math.IsNaN(most) || math.IsInf(most, 0):
		return errors.New("the model's prices and budgets must be numbers, from 0 up")
	case m.DailyBudget > 0 && m.PromptPrice+m.CompletionPrice == 0:
		return errors.New("--model-daily-budget needs --model-prompt-price and --model-completion-price")
	}
	return nil
}

// openAssist leaves model help off without an endpoint, and in a process that serves no API.
func (p *process) openAssist() (err error) {
	m := p.model
	if m.url == "" || !p.has("api") {
		return nil
	}
	if m.Model, err = endpoint.New(m.url, m.Name, m.key); err != nil {
		return fmt.Errorf("--model-url: %w", err)
	}
	if err = m.check(); err == nil {
		p.assist = assist.New(m.Options, p.service, p.chats.Library, p.registry)
	}
	return err
}
