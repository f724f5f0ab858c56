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
