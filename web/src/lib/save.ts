/** Hands an address to the browser's own download. With no `name`, the server gives one. */
export function save(address: string, name = "") {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}
