#!/bin/sh
# Fills the current folder with certificates, keys and stores, as the usual tools write them.
# Arguments: the password of the stores, and that of the keys.
set -eu
store=$1 key=$2

rsa='-newkey rsa:2048'
ec='-newkey ec -pkeyopt ec_paramgen_curve:P-256'
hosts='subjectAltName=DNS:localhost,DNS:broker.test,IP:127.0.0.1'

# NAME COMMON-NAME KIND-OF-KEY [OPTIONS]
self_signed() {
  name=$1 subject=$2 kind=$3
  shift 3
  openssl req -x509 $kind -nodes -days 36500 -subj "/CN=$subject" -keyout "$name.key" -out "$name.pem" "$@"
  cat "$name.key" "$name.pem" >"$name.both.pem"
}

# NAME COMMON-NAME KIND-OF-KEY CA EXTENSION [DAYS]
issue() {
  openssl req $3 -nodes -subj "/CN=$2" -keyout "$1.key" -out request
  echo "$5" >extensions
  openssl x509 -req -in request -CA "$4.pem" -CAkey "$4.key" -CAcreateserial -days "${6:-36500}" \
    -extfile extensions -out "$1.pem"
  cat "$1.key" "$1.pem" >"$1.both.pem"
}

# NAME COMMON-NAME CA. Since 3.2 OpenSSL writes version 3 unless it is told otherwise.
issue_version_1() {
  old=$(openssl req -help 2>&1 | grep -o -e -x509v1 || true)
  openssl req -new -x509 $old $rsa -nodes -config /dev/null -subj "/CN=$2" -CA "$3.pem" -CAkey "$3.key" \
    -days 36500 -keyout "$1.key" -out "$1.pem"
  openssl x509 -in "$1.pem" -noout -text | grep -q 'Version: 1'
  cat "$1.key" "$1.pem" >"$1.both.pem"
}

self_signed ca 'Test CA' "$rsa"
self_signed other-ca 'Other CA' "$ec"
self_signed impostor-ca 'Test CA' "$rsa"
self_signed limited-ca 'Limited CA' "$rsa" -addext 'nameConstraints=critical,permitted;DNS:example.test'

issue broker broker "$rsa" ca "$hosts"
issue expired broker "$ec" ca "$hosts" -1
issue common-name localhost "$ec" ca keyUsage=digitalSignature
issue other-names localhost "$ec" ca subjectAltName=DNS:other.test
issue beyond-limits localhost "$ec" limited-ca keyUsage=digitalSignature
issue_version_1 version-1 localhost ca
issue_version_1 forged localhost impostor-ca
self_signed self-signed broker "$ec" -addext "$hosts"

issue client client "$rsa" ca extendedKeyUsage=clientAuth
issue stranger client "$ec" other-ca extendedKeyUsage=clientAuth
issue_version_1 client-version-1 client ca

openssl x509 -in ca.pem -outform DER -out ca.der
openssl pkcs8 -topk8 -in client.key -passout "pass:$key" -v2 aes-256-cbc -out client.aes.key
openssl pkcs8 -topk8 -in client.key -passout "pass:$key" -v1 PBE-SHA1-3DES -out client.3des.key
for cipher in aes128 aes256 des3; do
  openssl rsa -traditional -in client.key -passout "pass:$key" "-$cipher" -out "client.traditional-$cipher.key"
done
for name in client stranger; do
  openssl pkcs12 -export -in $name.pem -inkey $name.key -name $name -passout "pass:$store" -out $name.openssl.p12
done

# FROM TO TYPE [OPTIONS]
import() {
  from=$1 to=$2 type=$3
  shift 3
  keytool -importkeystore -noprompt -srckeystore "$from.openssl.p12" -srcstorepass "$store" -srcalias "$from" \
    -destkeystore "$to" -deststoretype "$type" -deststorepass "$store" "$@"
}

import client client.p12 PKCS12
import client client.legacy.p12 PKCS12 -J-Dkeystore.pkcs12.legacy
import client client.jks JKS -destkeypass "$key"
import stranger two.p12 PKCS12 -destalias a
import client two.p12 PKCS12 -destalias b
for type in PKCS12:p12 JKS:jks; do
  keytool -importcert -noprompt -file ca.pem -keystore "ca.${type#*:}" -storetype "${type%:*}" -storepass "$store"
done
