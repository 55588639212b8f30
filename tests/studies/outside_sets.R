# Writes the data sets that are in no fit, as study_measure reads them.
#
# usage: Rscript outside_sets.R FOLDER
# Needs the R packages named below, and the examples in Debian's weka package.

folder <- commandArgs(trailingOnly = TRUE)[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
index <- file.path(folder, "INDEX.tsv")
writeLines("name\tfamily", index)

write_set <- function(group, name, rows, label, without = c()) {
  rows <- as.data.frame(rows)
  rows <- rows[!is.na(rows[[label]]), ]
  set.seed(1)
  rows <- rows[sample(nrow(rows), min(nrow(rows), 20000)), ]
  features <- rows[setdiff(names(rows), c(label, without))]
  # A prefix keeps levels such as 1, 2 and 3 from being read as numbers.
  nominal <- !vapply(features, is.numeric, TRUE)
  features[nominal] <- lapply(features[nominal], function(x) ifelse(is.na(x), NA, paste0("v", x)))
  classes <- paste0("c", as.integer(factor(rows[[label]])))
  write.csv(cbind(features, label = classes), gzfile(file.path(folder, paste0(name, ".csv.gz"))),
            row.names = FALSE, na = "")
  cat(name, "\t", group, "\n", sep = "", file = index, append = TRUE)
}

from_package <- function(group, package, name, label, without = c()) {
  place <- new.env()
  data(list = name, package = package, envir = place)
  write_set(group, name, place[[name]], label, without)
}

from_weka <- function(name) {
  rows <- foreign::read.arff(sprintf("/usr/share/doc/weka/examples/%s.arff", name))
  write_set("known", name, rows, tail(names(rows), 1))
}

# Columns left out are IDs, dates or give the label away.

# How these turn out was known when the method was settled.
from_package("known", "AER", "CPS1988", "parttime")
from_package("known", "AER", "CreditCard", "card")
from_package("known", "AER", "HMDA", "deny")
from_package("known", "carData", "Arrests", "released")
from_package("known", "carData", "BEPS", "vote")
from_package("known", "carData", "Chile", "vote")
from_package("known", "carData", "Mroz", "lfp")
from_package("known", "carData", "Wells", "switch")
from_package("known", "carData", "WVS", "poverty")
from_package("known", "dplyr", "storms", "status", c("name", "category"))
from_package("known", "dslabs", "gapminder", "continent", c("country", "region"))
from_package("known", "dslabs", "olive", "area", "region")
from_package("known", "ggplot2", "diamonds", "cut")
from_package("known", "ggplot2", "txhousing", "city", "date")
from_package("known", "ISLR", "College", "Private")
from_package("known", "ISLR", "Default", "default")
from_package("known", "ISLR", "OJ", "Purchase")
from_package("known", "ISLR", "Smarket", "Direction", "Today")
from_package("known", "ISLR", "Wage", "jobclass")
from_package("known", "kernlab", "spam", "type")
from_package("known", "kernlab", "ticdata", "CARAVAN")
from_package("known", "mlbench", "BreastCancer", "Class", "Id")
from_package("known", "mlbench", "DNA", "Class")
from_package("known", "mlbench", "LetterRecognition", "lettr")
from_package("known", "mlbench", "Satellite", "classes")
from_package("known", "mlbench", "Shuttle", "Class")
from_package("known", "mlbench", "Vehicle", "Class")
from_package("known", "mlbench", "Vowel", "Class")
from_package("known", "mlr3data", "bike_sharing", "season", c("date", "month"))
from_package("known", "mlr3data", "kc_housing", "grade", "date")
from_package("known", "mlr3data", "moneyball", "playoffs", c("rankseason", "rankplayoffs"))
from_package("known", "mlr3data", "titanic", "survived", c("name", "ticket", "cabin"))
from_package("known", "modeldata", "ames", "Neighborhood")
from_package("known", "modeldata", "attrition", "Attrition")
from_package("known", "modeldata", "cat_adoption", "event")
from_package("known", "modeldata", "cells", "class", "case")
from_package("known", "modeldata", "credit_data", "Status")
from_package("known", "modeldata", "hotel_rates", "market_segment",
             c("arrival_date", "arrival_date_num", "distribution_channel"))
from_package("known", "modeldata", "hpc_data", "class")
from_package("known", "modeldata", "leaf_id_flavia", "species")
from_package("known", "modeldata", "lending_club", "Class")
from_package("known", "modeldata", "mlc_churn", "churn")
from_package("known", "modeldata", "Sacramento", "type", c("city", "zip"))
from_package("known", "modeldata", "stackoverflow", "Remote")
from_package("known", "modeldata", "taxi", "tip")
from_package("known", "modeldata", "two_class_dat", "Class")
from_package("known", "modeldata", "wa_churn", "churn")
from_package("known", "nycflights13", "airports", "tzone", c("faa", "name", "tz", "dst"))
from_package("known", "nycflights13", "flights", "carrier", c("tailnum", "time_hour", "dest"))
from_package("known", "nycflights13", "planes", "engine", c("tailnum", "model", "manufacturer"))
from_package("known", "nycflights13", "weather", "origin", "time_hour")
from_package("known", "rpart", "solder", "Opening")
from_package("known", "survival", "flchain", "death", c("chapter", "futime"))
from_package("known", "survival", "nwtco", "rel", c("seqno", "edrel"))
for (name in c("credit-g", "diabetes", "segment-challenge", "soybean", "supermarket")) {
  from_weka(name)
}

# These were first measured after it was.
from_package("sealed", "AER", "CollegeDistance", "ethnicity")
from_package("sealed", "AER", "Guns", "state")
from_package("sealed", "AER", "HealthInsurance", "insurance")
from_package("sealed", "AER", "HousePrices", "aircon")
from_package("sealed", "AER", "NMES1988", "insurance")
from_package("sealed", "AER", "PSID7682", "occupation", "id")
from_package("sealed", "AER", "ResumeNames", "quality", "name")
from_package("sealed", "AER", "SmokeBan", "smoker")
from_package("sealed", "AER", "SwissLabor", "participation")
from_package("sealed", "AER", "TravelMode", "mode", "individual")
from_package("sealed", "carData", "CES11", "abortion", "id")
from_package("sealed", "carData", "Cowles", "volunteer")
from_package("sealed", "carData", "MplsStops", "policePrecinct", c("idNum", "date", "neighborhood"))
from_package("sealed", "carData", "SLID", "sex")
from_package("sealed", "datasets", "ChickWeight", "Diet", "Chick")
from_package("sealed", "dslabs", "polls_us_election_2016", "population",
             c("startdate", "enddate", "pollster"))
from_package("sealed", "dslabs", "us_contagious_diseases", "disease")
from_package("sealed", "liver", "insurance", "smoker")
from_package("sealed", "modeldata", "check_times", "Roxygen", "package")
