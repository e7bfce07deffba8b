package main

import (
	"bytes"
	"fmt"
	"log"
	"strconv"

	"github.com/hamba/avro/v2"
	"github.com/tidwall/gjson"
)

const confluentPrefix = 5

// newTest returns the test that the flags name, for use by one goroutine.
func newTest() (func(value []byte) bool, error) {
	text := *operand
	switch *test {
	case "contains":
		needle := []byte(text)
		return func(value []byte) bool { return bytes.Contains(value, needle) }, nil
	case "json-customer":
		return func(value []byte) bool { return gjson.GetBytes(value, "customer.id").Str == text }, nil
	case "json-amount":
		least, err := strconv.ParseFloat(text, 64)
		return func(value []byte) bool { return gjson.GetBytes(value, "amount").Num > least }, err
	case "avro-customer":
		// hamba/avro skips the fields that a struct leaves out, which is its fastest way.
		type order struct {
			Customer struct {
				ID string `avro:"id"`
			} `avro:"customer"`
		}
		return avroTest(func(o *order) bool { return o.Customer.ID == text })
	case "avro-amount":
		type order struct {
			Amount float64 `avro:"amount"`
		}
		least, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, err
		}
		return avroTest(func(o *order) bool { return o.Amount > least })
	}
	return nil, fmt.Errorf("unknown test %q", *test)
}

func avroTest[T any](holds func(*T) bool) (func([]byte) bool, error) {
	schema, err := avro.ParseFiles(*schemaFile)
	reader := avro.NewReader(nil, 0)
	var decoded T
	return func(value []byte) bool {
		reader.Reset(value[confluentPrefix:]).ReadVal(schema, &decoded)
		if reader.Error != nil {
			log.Fatal(reader.Error)
		}
		return holds(&decoded)
	}, err
}
