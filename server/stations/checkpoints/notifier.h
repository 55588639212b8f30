#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>

#include "common/mutex.h"

namespace forewarn {
namespace v1 {
class Checkpoint;
}

// Tells streams and waiting callers what happens to a station's checkpoints. Thread-safe.
class Notifier {
 public:
  // Gets a new verdict's checkpoint, or null if something else may have changed. It must not block,
  // and may be called once more after its subscription has ended.
  using Listener = std::function<void(const v1::Checkpoint*)>;
  // The listener stays subscribed until this is destroyed.
  using Subscription = std::shared_ptr<void>;

  // With an empty name, the listener hears of every station.
  Subscription Subscribe(const std::string& station, Listener listener);

  void Publish(const std::string& station, const v1::Checkpoint* checkpoint);

 private:
  Mutex mutex_;
  std::map<std::string, std::list<Listener>> listeners_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
