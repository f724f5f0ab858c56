"""Scripts that write and read the drafts in a browser's IndexedDB."""

STORE_DRAFTS = """(drafts) => new Promise((resolve) => {
  const opening = indexedDB.open("codraft", 1);
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore("drafts");
    for (const [key, record] of Object.entries(drafts)) store.put(record, key);
  };
  opening.onsuccess = () => resolve(opening.result.close());
})"""
READ_DRAFTS = """() => new Promise((resolve) => {
  const opening = indexedDB.open("codraft", 1);
  opening.onsuccess = () => {
    const reading = opening.result.transaction("drafts").objectStore("drafts").getAll();
    reading.onsuccess = () => resolve(reading.result.map(({ fields }) => fields));
  };
})"""

# The drafts by their keys, and both kinds of Web Storage.
READ_ALL = """() => new Promise((resolve) => {
  const opening = indexedDB.open("codraft", 1);
  opening.onsuccess = () => {
    const transaction = opening.result.transaction("drafts");
    const keys = transaction.objectStore("drafts").getAllKeys();
    const records = transaction.objectStore("drafts").getAll();
    transaction.oncomplete = () => resolve({
      drafts: Object.fromEntries(keys.result.map((key, index) => [key, records.result[index]])),
      local: { ...localStorage },
      session: { ...sessionStorage },
    });
  };
})"""
STORE_ALL = f"""({{ drafts, local, session }}) => {{
  Object.assign(localStorage, local);
  Object.assign(sessionStorage, session);
  return ({STORE_DRAFTS})(drafts);
}}"""
