#include "server/stations/checkpoints/notifier.h"

namespace forewarn {

Notifier::Subscription Notifier::Subscribe(const std::string& station, Listener listener) {
  const MutexLock lock(mutex_);
  const auto entry = listeners_.try_emplace(station).first;
  const auto place = entry->second.insert(entry->second.end(), std::move(listener));
  return Subscription(this, [this, entry, place](void*) {
    const MutexLock ending(mutex_);
    entry->second.erase(place);
    if (entry->second.empty()) listeners_.erase(entry);
  });
}

void Notifier::Publish(const std::string& station, const v1::Checkpoint* checkpoint) {
  MutexLock lock(mutex_);
  const auto entry = listeners_.find(station);
  if (entry == listeners_.end()) return;
  const std::list<Listener> listeners = entry->second;
  lock.Unlock();
  for (const Listener& listener : listeners) listener(checkpoint);
}

}  // namespace forewarn
