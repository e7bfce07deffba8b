package orders

import (
	"math"
	"slices"
	"strconv"

	wire "google.golang.org/protobuf/encoding/protowire"
)

// AppendJSON spells the order out directly: reflection would take most of a load's time.
func (o *Order) AppendJSON(b []byte) []byte {
	b = text(b, `{"order_id":"`, o.ID, `","customer":{"id":"`, o.Customer.ID, `","name":"`, o.Customer.Name,
		`","country":"`, o.Customer.Country, `"},"status":"`, o.Status, `","items":[`)
	for i, item := range o.Items {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(text(b, `{"sku":"`, item.SKU, `","quantity":`), int64(item.Quantity), 10)
		b = append(money(text(b, `,"price":`), item.Price), '}')
	}
	b = money(text(b, `],"amount":`), o.Amount)
	b = text(b, `,"currency":"`, o.Currency, `","address":{"street":"`, o.Address.Street,
		`","city":"`, o.Address.City, `","postcode":"`, o.Address.Postcode, `"}`)
	if o.Note != nil {
		b = strconv.AppendQuote(text(b, `,"note":`), *o.Note)
	}
	return text(strconv.AppendInt(text(b, `,"created_at":`), o.CreatedAt.UnixMilli(), 10), "}")
}

func text(b []byte, pieces ...string) []byte {
	for _, piece := range pieces {
		b = append(b, piece...)
	}
	return b
}

func money(b []byte, amount float64) []byte { return strconv.AppendFloat(b, amount, 'f', -1, 64) }

// AppendProtobuf encodes the order as shop.Order, with no need for generated code.
func (o *Order) AppendProtobuf(b []byte) []byte {
	nested := make([]byte, 0, 96)
	b = stringField(b, 1, o.ID)
	b = messageField(b, 2, stringFields(nested, o.Customer.ID, o.Customer.Name, o.Customer.Country))
	b = varintField(b, 3, int64(slices.Index(statuses, o.Status)))
	for _, item := range o.Items {
		fields := varintField(stringField(nested, 1, item.SKU), 2, int64(item.Quantity))
		b = messageField(b, 4, doubleField(fields, 3, item.Price))
	}
	b = stringField(doubleField(b, 5, o.Amount), 6, o.Currency)
	b = messageField(b, 7, stringFields(nested, o.Address.Street, o.Address.City, o.Address.Postcode))
	if o.Note != nil {
		b = stringField(b, 8, *o.Note)
	}
	return varintField(b, 9, o.CreatedAt.UnixMilli())
}

func stringField(b []byte, field wire.Number, value string) []byte {
	return wire.AppendString(wire.AppendTag(b, field, wire.BytesType), value)
}

// stringFields appends fields numbered from 1.
func stringFields(b []byte, values ...string) []byte {
	for i, value := range values {
		b = stringField(b, wire.Number(i+1), value)
	}
	return b
}

func messageField(b []byte, field wire.Number, message []byte) []byte {
	return wire.AppendBytes(wire.AppendTag(b, field, wire.BytesType), message)
}

// varintField leaves a zero out, as proto3 does.
func varintField(b []byte, field wire.Number, value int64) []byte {
	if value == 0 {
		return b
	}
	return wire.AppendVarint(wire.AppendTag(b, field, wire.VarintType), uint64(value))
}

func doubleField(b []byte, field wire.Number, value float64) []byte {
	return wire.AppendFixed64(wire.AppendTag(b, field, wire.Fixed64Type), math.Float64bits(value))
}
