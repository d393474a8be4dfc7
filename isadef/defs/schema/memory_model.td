// What the sanitizer needs to know of caches, to judge a flag between two workgroups.

// A description has at most one. Without it, atomics order workgroups with no fence.
class MemoryModel : Declared<"isadef.verify.records:MemoryModel"> {
  Event Coherent = ?;    // loads and stores that other workgroups see at once, as atomics are seen
  Event WritesBack = ?;  // if set, other stores are seen only after one of these
  Event Invalidates = ?; // if set, other loads may find an old copy until one of these
}
