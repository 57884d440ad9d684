package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
)

// sweepInterval bounds how long a change to Options.Tasks goes unnoticed if its Wake was lost.
const sweepInterval = 5 * time.Minute

// newSyncer returns a step that stores the tasks of each tenant whose Revision has moved, and after
// a Wake those of all the others too.
func (s *Service) newSyncer() func(context.Context) error {
	var sweptAt time.Time
	var synced map[string]int64
	return func(ctx context.Context) error {
		tenants, err := s.catalog.Tenants(ctx)
		if err != nil {
			return err
		}
		s.severalTenants.Store(len(tenants) > 1)
		sweep := s.sweepWanted.Swap(false) || time.Since(sweptAt) > sweepInterval
		var moved, others []*catalog.Tenant
		revisions := make(map[string]int64, len(tenants))
		for _, tenant := range tenants {
			if revisions[tenant.ID] = tenant.Revision; synced[tenant.ID] != tenant.Revision {
				moved = append(moved, tenant)
			} else if sweep {
				others = append(others, tenant)
			}
		}
		if synced = revisions; sweep {
			sweptAt = time.Now()
		}
		var failure error
		for _, tenant := range append(moved, others...) {
			if _, err := s.sync(ctx, tenant); err != nil {
				failure = err
				delete(synced, tenant.ID)
			}
		}
		return failure
	}
}

// sync makes the stored tasks match the declared ones, and returns those.
func (s *Service) sync(ctx context.Context, tenant *catalog.Tenant) (tasks []task, err error) {
	compare := func(ctx context.Context) (put []*TaskState, gone map[TaskKey]*TaskState, err error) {
		if tasks, err = s.tasks(ctx, tenant); err != nil {
			return nil, nil, err
		}
		stored, err := s.store.PullTasks(ctx, tenant.ID)
		put, gone = differences(tasks, stored, s.now())
		return put, gone, err
	}
	if put, gone, err := compare(ctx); err != nil || len(put)+len(gone) == 0 {
		return tasks, err
	}
	defer signal(s.dispatchNow)
	err = s.store.Scheduling(ctx, func(ctx context.Context) error {
		// Compared again under the lock, an old view cannot undo what another replica has stored.
		put, gone, err := compare(ctx)
		for i := 0; err == nil && i < len(put); i++ {
			err = s.store.PutPullTask(ctx, put[i])
		}
		for key := range gone {
			if err == nil {
				err = s.store.DeletePullTask(ctx, key)
			}
		}
		return err
	})
	return tasks, err
}

func differences(tasks []task, stored []*TaskState, now time.Time) (put []*TaskState, gone map[TaskKey]*TaskState) {
	gone = make(map[TaskKey]*TaskState, len(stored))
	for _, state := range stored {
		gone[state.TaskKey] = state
	}
	for _, task := range tasks {
		state := gone[task.TaskKey]
		delete(gone, task.TaskKey)
		if state == nil {
			state = &TaskState{TaskKey: task.TaskKey, FreshAt: now}
		} else if sameJSON(state.Definition, task.Definition) {
			continue
		}
		state.redefine(task.Definition, now)
		put = append(put, state)
	}
	return put, gone
}

// sameJSON compares definitions as they are stored, where an empty list is no list.
func sameJSON(a, b Definition) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
