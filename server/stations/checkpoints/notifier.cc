#include "server/stations/checkpoints/notifier.h"

#include <vector>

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
  std::vector<Listener> listeners;
  for (const std::string& name : {station, std::string()}) {
    if (const auto entry = listeners_.find(name); entry != listeners_.end()) {
      listeners.insert(listeners.end(), entry->second.begin(), entry->second.end());
    }
  }
  lock.Unlock();
  for (const Listener& listener : listeners) listener(checkpoint);
}

}  // namespace forewarn
