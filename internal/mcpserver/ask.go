package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/schemagate/schemagate/internal/answer"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/resolvers"
)

// bytesPerReplyByte covers a reply as text, decoded, and as lines.
const bytesPerReplyByte = 8

// InProcess asks an executor, as the caller in the context.
func InProcess(executor resolvers.Executor) answer.Ask {
	return func(ctx context.Context, document string, variables map[string]any, data any) error {
		text := &chargedBuffer{account: budget.Of(ctx)}
		if err := executor.Execute(ctx, document, variables, text); err != nil {
			return err
		}
		if text.refusal != nil {
			return text.refusal
		}
		var reply answer.Reply
		if err := json.Unmarshal(text.written.Bytes(), &reply); err != nil {
			return err
		}
		return reply.Into(data)
	}
}

type chargedBuffer struct {
	written bytes.Buffer
	account *budget.Account
	refusal error
}

func (b *chargedBuffer) Write(part []byte) (int, error) {
	if b.refusal == nil {
		b.refusal = b.account.Hold(bytesPerReplyByte * len(part))
	}
	if b.refusal != nil {
		return 0, b.refusal
	}
	return b.written.Write(part)
}
