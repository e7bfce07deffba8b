;; Checks that each FORMAT HEX pair of arguments reads as `plain`, then prints NAME FORMAT HEX for
;; each sample in each format.
(require '[clojure.edn :as edn] '[cognitect.transit :as transit])
(import '[java.io ByteArrayInputStream ByteArrayOutputStream] '[java.util HexFormat])

(def transit-types
  {"transit-json" :json, "transit-json-verbose" :json-verbose, "transit-msgpack" :msgpack})

(defn write [format value]
  (if-let [type (transit-types format)]
    (let [out (ByteArrayOutputStream.)]
      (transit/write (transit/writer out type) value)
      (.toByteArray out))
    (.getBytes (pr-str value) "UTF-8")))

(defn read-bytes [format payload]
  (if-let [type (transit-types format)]
    (transit/read (transit/reader (ByteArrayInputStream. payload) type))
    (edn/read-string (String. payload "UTF-8"))))

(def plain
  {:order/id 9007199254740993, "two words" ["~a" "^b" "K\u00f6ln\n" nil true], :price 19.99,
   :big 18446744073709551616N, :exact 0.12345678901234567890123M, :nested {:empty {}}})

(def samples
  {"plain" plain
   "scalar" :paid
   "rich" [#{:red} '(1 sym) \x ##Inf #uuid "b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63"
           {[1 2] :pair} {12345 :long-key, :other :long-key} {:shop/a 1, :shop/b 2}]
   "time" [#inst "2026-01-01T00:00:00.123Z"]
   ;; More names than the cache holds, each used twice.
   "cached" (vec (for [n (range 2500), _ (range 2)] {(keyword (str "name" n)) :same}))})

(doseq [[format hex] (partition 2 *command-line-args*)]
  (let [value (read-bytes format (.parseHex (HexFormat/of) hex))]
    (assert (= plain value) (str format " " (pr-str value)))))

(doseq [[name value] samples, format (cons "edn" (keys transit-types))]
  (println name format (.formatHex (HexFormat/of) (write format value))))
