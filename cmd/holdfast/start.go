package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/internal/config"
	"holdfast/routing"
)

const (
	tokenFile = "admin-token"
	// watchInterval spaces the reads of --config, and the attempts on a store that is down.
	watchInterval = 500 * time.Millisecond
)

// start puts the admin's token and the configuration file into the store, and then watches the file.
func (p *process) start(ctx context.Context) error {
	if p.has("api") {
		if err := p.persist(ctx, storeIsDown, func() error { return p.storeAdminToken(ctx) }); err != nil {
			return err
		}
	}
	if p.fileErr != nil {
		if err := p.doWithoutFile(ctx); err != nil {
			return err
		}
	} else if p.configFile != "" {
		// Another process may have moved a shared store on while this one was down.
		if err := p.applyFile(ctx, p.file, p.redis.URL == ""); err != nil {
			return err
		}
	}
	close(p.started)
	fields := []zap.Field{zap.String("node", p.service.ID), zap.Strings("roles", p.roles), zap.Stringer("http", p.http.Addr())}
	if p.esl != nil {
		fields = append(fields, zap.Stringer("esl", p.esl.Addr()))
	}
	if p.pprof != nil {
		fields = append(fields, zap.Stringer("pprof", p.pprof.Addr()))
	}
	p.log.Info("serving", fields...)
	if p.has("worker") && len(p.backends.switches) == 0 {
		p.log.Warn("no --switch is set, so an agent whose call outlives its node will be paused rather than freed")
	}
	if p.configFile != "" {
		config.Watch(ctx, p.configFile, p.fileText, watchInterval, func(file config.File, err error) {
			if err == nil {
				err = p.applyFile(ctx, file, true)
			}
			if err != nil && ctx.Err() == nil {
				p.log.Error("the configuration file is refused; the running one stays", zap.Error(err))
			}
		})
	}
	return nil
}

func (p *process) starting() bool {
	select {
	case <-p.started:
		return false
	default:
		return true
	}
}

func storeIsDown(err error) bool { return errors.Is(err, acd.ErrUnavailable) }

// persist repeats an attempt for as long as its error may pass.
func (p *process) persist(ctx context.Context, mayPass func(error) bool, attempt func() error) error {
	for said := ""; ; {
		err := attempt()
		if err == nil || !mayPass(err) {
			return err
		}
		if err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			p.log.Warn("waiting for the store", zap.Error(err))
		}
		select {
		case <-time.After(watchInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// doWithoutFile lets a process whose file is wrong run on a stored configuration, since callers may be holding.
func (p *process) doWithoutFile(ctx context.Context) error {
	return p.persist(ctx, storeIsDown, func() error {
		names, err := p.service.Store.Tenants(ctx, acd.DefaultTenant)
		if err != nil {
			return fmt.Errorf("%w: %w", acd.ErrUnavailable, err)
		}
		for _, name := range names {
			tenant, err := p.service.Open(ctx, name)
			if err != nil {
				return err
			}
			if tenant.Config() != nil {
				p.log.Error("the configuration file is refused; the running one stays", zap.Error(p.fileErr))
				return nil
			}
		}
		return p.fileErr
	})
}

func (p *process) applyFile(ctx context.Context, file config.File, mayGoBack bool) error {
	var differences []routing.Difference
	var applied, old bool
	err := p.persist(ctx, storeIsDown, func() error {
		tenant, err := p.service.Open(ctx, cmp.Or(file.Tenant, acd.DefaultTenant))
		if err != nil {
			return err
		}
		return tenant.Update(ctx, func(c *routing.Change) error {
			if old = !mayGoBack && c.Floor().Setup().Replaced(file.Config); !old {
				differences, applied = c.Configure(file.Config, false)
			}
			return nil
		})
	})
	log := p.log.With(zap.String("file", p.configFile))
	switch {
	case err != nil:
	case old:
		log.Warn("this configuration is old: a newer one has replaced it, and stays")
	case applied:
		log.Info("configuration applied", zap.Int("changes", len(differences)))
	default:
		var agents []string
		for _, d := range differences {
			if d.Action == routing.Conflict {
				agents = append(agents, d.Name)
			}
		}
		log.Error("the configuration conflicts with edits made through the API; the running one stays until `holdfast apply --force`", zap.Strings("agents", agents))
	}
	return err
}

// storeAdminToken stores the token that was given. With none given and none
// stored, it stores the data folder's, which it generates if need be.
func (p *process) storeAdminToken(ctx context.Context) error {
	if p.adminToken != "" {
		_, err := api.StoreAdminToken(ctx, p.service, p.adminToken, true)
		return err
	}
	path := filepath.Join(p.dataDir, tokenFile)
	saved, err := os.ReadFile(path)
	generated := errors.Is(err, fs.ErrNotExist)
	if generated { // It is saved first, so that no crash leaves a token that nobody has.
		saved = []byte(rand.Text() + "\n")
		if err = os.MkdirAll(p.dataDir, 0o700); err == nil {
			err = os.WriteFile(path, saved, 0o600)
		}
	}
	secret := strings.TrimSpace(string(saved))
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	if err != nil {
		return fmt.Errorf("the admin token: %w", err)
	}
	ours, err := api.StoreAdminToken(ctx, p.service, secret, false)
	switch {
	case err != nil:
		return err
	case ours:
		p.log.Info("the admin token is in the data folder", zap.String("file", path))
		return nil
	}
	p.log.Info("the store has an admin token from elsewhere; set HOLDFAST_ADMIN_TOKEN to replace it")
	if generated {
		return os.Remove(path)
	}
	return nil
}
