package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// PackHome writes the computer's files as tar in zstd. One that runs is frozen only for a copy inside the engine, which is then read at leisure.
func (c *Computer) PackHome(ctx context.Context, w io.Writer) (usage wire.Usage, err error) {
	pack := func(copier *link.Client) error {
		s, err := wire.PackVolume.Open(ctx, copier, link.None{})
		if err != nil {
			return err
		}
		defer s.Close()
		if err := s.Recv(&usage); err != nil {
			return err
		}
		_, err = io.Copy(w, s)
		return err
	}
	var still *leftover
	err = c.withVolume(ctx, func() error {
		guest, err := c.runningGuest(ctx)
		if err != nil {
			return err
		}
		// A stopped computer needs no second copy, so it can be saved from a disk that is full.
		if guest == nil {
			return c.withCopier(ctx, runtime.Copier{Source: c.ID}, io.Discard, pack)
		}
		still = new(c.leftover(uuid.NewString()))
		if err := c.registry.note(ctx, *still); err != nil {
			return err
		}
		return c.withCopier(ctx, runtime.Copier{Source: c.ID, Target: still.id}, io.Discard, func(copier *link.Client) error {
			_, err := c.copyHome(ctx, copier)
			return err
		})
	})
	if still == nil {
		return usage, err
	}
	if err == nil {
		err = c.withCopier(ctx, runtime.Copier{Source: still.id}, io.Discard, pack)
	}
	_ = c.registry.discard(ctx, *still)
	return usage, err
}

// Arrival is a computer as a backup describes it.
type Arrival struct {
	apitype.NewRestore
	Config apitype.Config
	Usage  wire.Usage
	// Home is what PackHome wrote.
	Home io.Reader
}

// Unpack returns a draft with a backup's files, and says which of its settings were left out for want of trust.
func (r *Registry) Unpack(ctx context.Context, a Arrival, progress io.Writer) (_ *Draft, withheld []string, err error) {
	if err := r.checkNewName(a.Name); err != nil {
		return nil, nil, err
	}
	// Settings come in as if the owner had typed them, so that each is checked and none that is not named here comes at all.
	change, withheld := settingsOf(a.Config, a.Trust)
	config, err := apply(defaultConfig(), change)
	if err != nil {
		return nil, nil, fmt.Errorf("the backup's settings are not valid: %w", err)
	}
	place := placement{Caller: r.caller(a.Shell)}
	if place.Engine, err = r.Choose(ctx, a.Context, place.Caller); err != nil {
		return nil, nil, err
	}
	d, err := r.draft(ctx, a.Name, config, place, func(c *Computer) error {
		return c.withCopier(ctx, runtime.Copier{Target: c.ID}, progress, func(copier *link.Client) error {
			if err := unpack(ctx, copier, a); err != nil {
				return err
			}
			_, err := wire.SyncVolume.Call(ctx, copier, link.None{})
			return err
		})
	})
	return d, withheld, err
}

func unpack(ctx context.Context, copier *link.Client, a Arrival) error {
	s, err := wire.UnpackVolume.Open(ctx, copier, a.Usage)
	if err != nil {
		return err
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		// Whatever goes wrong here, the copier finds the archive incomplete and says so.
		_, _ = io.CopyBuffer(s, a.Home, make([]byte, 128<<10))
		_ = s.CloseSend()
	}()
	err = s.Recv(new(link.None))
	_ = s.Close()
	if <-sent; errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, io.ErrNoProgress)
}

func settingsOf(c apitype.Config, trusted bool) (change apitype.Change, withheld []string) {
	change = apitype.Change{
		Screen: new(fmt.Sprintf("%dx%d", c.Screen.Width, c.Screen.Height)), Timezone: &c.Timezone, Locale: &c.Locale,
		Apt: c.Apt, CPUs: &c.CPUs, Memory: new(strconv.FormatInt(c.MemoryBytes, 10)),
	}
	if trusted || c.Consent != "never" {
		change.Consent = &c.Consent
	}
	if trusted {
		change.Network, change.AllowHost, change.Image = &c.Network, c.AllowHosts, &c.Image
		for _, port := range c.HostPorts {
			change.HostPort = append(change.HostPort, strconv.Itoa(int(port)))
		}
		for _, certificate := range c.CACerts {
			change.CACert = append(change.CACert, certificate.DER)
		}
		return change, nil
	}
	leave := func(had bool, format string, value any) {
		if had {
			withheld = append(withheld, fmt.Sprintf(format, value))
		}
	}
	leave(c.ReachesOutside() || len(c.HostPorts) > 0, "its network (%.500s)", c.NetworkSummary())
	leave(len(c.CACerts) > 0, "%d extra certificates", len(c.CACerts))
	leave(c.Consent == "never", "consent %s", c.Consent)
	leave(c.Image != "", "its image %.200s", c.Image)
	return change, withheld
}
