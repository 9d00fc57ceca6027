package redis

import (
	"context"

	goredis "github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

// go-redis has one logger for the whole process, which writes to stderr.
func init() { SetLogger(zap.NewNop()) }

// SetLogger sends go-redis's own messages to log, at debug level: whatever
// matters also comes back as a call's error. Until then they are dropped.
func SetLogger(log *zap.Logger) {
	goredis.SetLogger(libraryLogger{log.Sugar()})
}

type libraryLogger struct{ log *zap.SugaredLogger }

func (l libraryLogger) Printf(_ context.Context, template string, args ...any) {
	l.log.Debugf(template, args...)
}
