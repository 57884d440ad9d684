package sqlserver

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"unicode/utf16"
)

// This file is the server's half of the TDS protocol, as far as the driver uses it.

const (
	packetBatch     = 1
	packetReply     = 4
	packetAttention = 6
	packetPrelogin  = 18

	encryptOn           = 1
	encryptNotSupported = 2

	doneError     = 2
	doneAttention = 0x20
)

var le = binary.LittleEndian

func readMessage(socket io.Reader) (kind byte, message []byte, err error) {
	for {
		header := make([]byte, 8)
		if _, err := io.ReadFull(socket, header); err != nil {
			return 0, nil, err
		}
		body := make([]byte, binary.BigEndian.Uint16(header[2:])-8)
		if _, err := io.ReadFull(socket, body); err != nil {
			return 0, nil, err
		}
		if message = append(message, body...); header[1]&1 != 0 {
			return header[0], message, nil
		}
	}
}

func packets(kind byte, message []byte) (framed []byte) {
	for chunk := range slices.Chunk(message, 4088) {
		var last byte
		if message = message[len(chunk):]; len(message) == 0 {
			last = 1
		}
		framed = binary.BigEndian.AppendUint16(append(framed, kind, last), uint16(len(chunk)+8))
		framed = append(append(framed, 0, 0, 0, 0), chunk...)
	}
	return framed
}

// handshakeConn carries TLS in prelogin packets, until the handshake is over.
type handshakeConn struct {
	net.Conn
	pending bytes.Buffer
	over    bool
}

func (c *handshakeConn) Read(data []byte) (int, error) {
	if c.over {
		return c.Conn.Read(data)
	}
	if c.pending.Len() == 0 {
		_, message, err := readMessage(c.Conn)
		if err != nil {
			return 0, err
		}
		c.pending.Write(message)
	}
	return c.pending.Read(data)
}

func (c *handshakeConn) Write(data []byte) (int, error) {
	if c.over {
		return c.Conn.Write(data)
	}
	_, err := c.Conn.Write(packets(packetPrelogin, data))
	return len(data), err
}

func encode(text string) []byte {
	encoded, _ := binary.Append(nil, le, utf16.Encode([]rune(text)))
	return encoded
}

func decode(data []byte) string {
	units := make([]uint16, len(data)/2)
	_, _ = binary.Decode(data, le, units)
	return string(utf16.Decode(units))
}

func parseLogin(message []byte) (user, password, database string) {
	field := func(at int) []byte { return message[le.Uint16(message[at:]):][:2*le.Uint16(message[at+2:])] }
	scrambled := field(44)
	for i, b := range scrambled {
		b ^= 0xA5
		scrambled[i] = b<<4 | b>>4
	}
	return decode(field(40)), decode(scrambled), decode(field(68))
}

// parseRequest reads a batch, or a call of sp_executesql whose parameters are all nvarchar.
func parseRequest(kind byte, message []byte) (query string, args []any) {
	rest := bytes.NewBuffer(message[le.Uint32(message):])
	if kind == packetBatch {
		return decode(rest.Bytes()), nil
	}
	rest.Next(6) // the procedure's id, and flags
	for i := 0; rest.Len() > 0; i++ {
		name := decode(rest.Next(2 * int(rest.Next(1)[0])))
		var value []byte
		if info := rest.Next(9); le.Uint16(info[2:]) != 0xffff {
			value = rest.Next(int(le.Uint16(rest.Next(2))))
		} else {
			rest.Next(8)
			for size := le.Uint32(rest.Next(4)); size > 0; size = le.Uint32(rest.Next(4)) {
				value = append(value, rest.Next(int(size))...)
			}
		}
		if i == 0 {
			query = decode(value)
		} else if i > 1 { // The second declares the rest.
			args = append(args, sql.Named(name[1:], decode(value)))
		}
	}
	return query, args
}

func token(kind byte, body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return append(le.AppendUint16([]byte{kind}, uint16(len(joined))), joined...)
}

func counted(text string) []byte {
	encoded := encode(text)
	return append(le.AppendUint16(nil, uint16(len(encoded)/2)), encoded...)
}

func done(status byte) []byte { return append([]byte{0xFD, status}, make([]byte, 11)...) }

func loginAck() []byte { return token(0xAD, []byte{1, 0x74, 0, 0, 4, 0, 16, 0, 0, 0}) }

func routing(host string, port int) []byte {
	target := slices.Concat(le.AppendUint16([]byte{0}, uint16(port)), counted(host))
	return token(0xE3, le.AppendUint16([]byte{20}, uint16(len(target))), target, []byte{0, 0})
}

func refusal(text string, numbers ...uint32) (reply []byte) {
	for _, number := range numbers {
		reply = append(reply, token(0xAA, le.AppendUint32(nil, number), []byte{1, 14}, counted(text), make([]byte, 6))...)
	}
	return append(reply, done(doneError)...)
}

// result sends each column as bit, bigint or nvarchar(max).
func result(types []*sql.ColumnType, rows [][]any) []byte {
	const bit, integer, text = 0x68, 0x26, 0xE7
	infos := map[byte][]byte{bit: {bit, 1}, integer: {integer, 8}, text: {text, 0xff, 0xff, 9, 4, 0xd0, 0, 0x34}}
	kinds := make([]byte, len(types))
	reply := le.AppendUint16([]byte{0x81}, uint16(len(types)))
	for i, column := range types {
		kinds[i] = text
		if column.DatabaseTypeName() == "BIT" {
			kinds[i] = bit
		} else if slices.ContainsFunc(rows, func(row []any) bool { _, is := row[i].(int64); return is }) {
			kinds[i] = integer
		}
		reply = slices.Concat(reply, []byte{0, 0, 0, 0, 1, 0}, infos[kinds[i]], []byte{0})
	}
	for _, row := range rows {
		reply = append(reply, 0xD1)
		for i, value := range row {
			switch {
			case value == nil && kinds[i] == text:
				reply = le.AppendUint64(reply, ^uint64(0))
			case value == nil:
				reply = append(reply, 0)
			case kinds[i] == bit:
				reply = append(reply, 1, byte(value.(int64)))
			case kinds[i] == integer:
				reply = le.AppendUint64(append(reply, 8), uint64(value.(int64)))
			default:
				encoded := encode(value.(string))
				reply = le.AppendUint32(le.AppendUint64(reply, uint64(len(encoded))), uint32(len(encoded)))
				if len(encoded) > 0 {
					reply = le.AppendUint32(append(reply, encoded...), 0)
				}
			}
		}
	}
	return append(reply, done(0)...)
}
